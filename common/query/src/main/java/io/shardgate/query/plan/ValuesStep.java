package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.type.Field;
import java.util.List;

/** Rows that are known before the query runs. */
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
