package io.shardgate.function.aggregate.accumulator;

import io.shardgate.column.Column;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.stream.IntStream;

/** The accumulator of {@code quantileExact}. It keeps every value, and its state is that of {@code groupArray}. */
public final class ExactQuantileAccumulator extends GroupArrayAccumulator {
    private final DataType type;
    private final QuantileLevels levels;

    public ExactQuantileAccumulator(DataType type, QuantileLevels levels) {
        super(type, NO_LIMIT, false);
        this.type = type;
        this.levels = levels;
    }

    @Override
    public void appendResult(Column into) {
        Column values = values();
        ValueComparator comparator = ValueComparator.of(type);
        // A NaN, which is not equal to itself, has no place in the order.
        int[] order = IntStream.range(0, values.size())
                .filter(row -> comparator.compare(values, row, values, row) == 0)
                .toArray();
        IntArrays.mergeSort(order, (a, b) -> comparator.compare(values, a, values, b));
        levels.appendResult(
                (level, quantiles) -> {
                    if (order.length == 0) {
                        QuantileLevels.appendUndefined(type, quantiles);
                    } else {
                        int row = order[Math.min((int) (level * order.length), order.length - 1)];
                        quantiles.appendRange(values, row, row + 1);
                    }
                },
                into);
    }
}
