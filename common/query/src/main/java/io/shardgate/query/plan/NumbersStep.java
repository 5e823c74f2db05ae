package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code numbers()} table function. Without a field it gives rows that have no columns, which is enough for
 * counting.
 *
 * @param count the number of rows, as an unsigned long
 */
public record NumbersStep(List<Field> fields, long first, long count) implements PlanStep {
    public static final Field NUMBER = new Field("number", SimpleType.UINT64);
    private static final int BLOCK_ROWS = 8192;

    public static NumbersStep emptyRows(long count) {
        return new NumbersStep(List.of(), 0, count);
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return new BlockCursor() {
            private long given;

            @Override
            public @Nullable Block next() {
                execution.checkDeadline();
                long left = count - given;
                int rows = Long.compareUnsigned(left, BLOCK_ROWS) < 0 ? (int) left : BLOCK_ROWS;
                long start = first + given;
                given += rows;
                return rows == 0 ? null : block(start, rows);
            }
        };
    }

    private Block block(long start, int rows) {
        if (fields.isEmpty()) {
            return new Block(fields, List.of(), rows);
        }
        long[] numbers = new long[rows];
        Arrays.setAll(numbers, row -> start + row);
        return new Block(fields, List.of(new LongColumn(numbers)), rows);
    }
}
