package io.shardgate.query;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.query.planner.QueryPlan;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The result of a running query. It cuts the rows into blocks of a fixed size, so that a retried INSERT … SELECT
 * produces the same blocks and is deduplicated.
 */
final class QueryResult implements BlockSource {
    private static final long MAX_BLOCK_BYTES = 32 << 20;

    private final List<Field> fields;
    private final QueryExecution execution;
    private final int blockRows;
    private final BlockCursor cursor;
    private @Nullable Block current;
    private int taken;

    QueryResult(QueryPlan plan, QueryExecution execution, long blockRows) {
        if (blockRows == 0) {
            throw ErrorCode.BAD_ARGUMENTS.exception("max_block_size must be 1 or more");
        }
        this.execution = execution;
        this.blockRows = (int) Math.min(blockRows, MAX_BLOCK_BYTES);
        fields = plan.fields();
        cursor = plan.plan().open(execution);
    }

    @Override
    public List<Field> fields() {
        return fields;
    }

    @Override
    public @Nullable Block next() {
        List<Block> slices = new ArrayList<>();
        int rows = 0;
        long bytes = 0;
        while (rows < blockRows && bytes < MAX_BLOCK_BYTES) {
            if (current == null || taken == current.rows()) {
                current = cursor.next();
                taken = 0;
            }
            if (current == null) {
                break;
            }
            Block slice = current.slice(taken, Math.min(current.rows(), taken + blockRows - rows));
            if (slice.rows() > 0) {
                slices.add(slice);
            }
            taken += slice.rows();
            rows += slice.rows();
            bytes += slice.byteSize();
        }
        return rows == 0 ? null : new Block(fields, Block.concat(slices).columns(), rows);
    }

    @Override
    public void close() {
        execution.close();
    }
}
