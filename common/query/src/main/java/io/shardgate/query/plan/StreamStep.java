package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.query.context.Relation;
import io.shardgate.type.Field;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;

/** Gives the blocks of a source outside the engine, which is asked for one at a time. */
public record StreamStep(List<Field> fields, Supplier<Iterator<Block>> source) implements PlanStep {
    public static PlanStep of(Relation.Streamed rows) {
        return new PrunableStep(
                rows.fields(),
                conditions -> new StreamStep(rows.fields(), () -> rows.scan().apply(conditions)));
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        Iterator<Block> blocks = source.get();
        return () -> {
            execution.checkDeadline();
            return blocks.hasNext() ? blocks.next() : null;
        };
    }
}
