package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.type.Field;
import java.util.List;

/** Gives a block that is already known when the query is planned. */
public record ValuesStep(Block block) implements PlanStep {
    @Override
    public List<Field> fields() {
        return block.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return BlockCursor.of(block);
    }
}
