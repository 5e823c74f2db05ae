package io.shardgate.function.kernel;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.type.DataType;
import java.util.function.LongBinaryOperator;

/** Compares a value of one column with a value of another. */
@FunctionalInterface
public interface ValueComparator {
    /** The result of comparing NaN with any number. The other results are -1, 0 and 1. */
    int UNORDERED = 2;

    int compare(Column left, int leftRow, Column right, int rightRow);

    /** Returns the comparator for two columns of this type. NULL comes last. */
    static ValueComparator of(DataType type) {
        return type.accept(new ComparatorFactory());
    }

    static ValueComparator ofLongs(LongBinaryOperator compare) {
        return (left, i, right, j) ->
                (int) compare.applyAsLong(((LongColumn) left).get(i), ((LongColumn) right).get(j));
    }

    static int compareDoubles(double a, double b) {
        return a < b ? -1 : a > b ? 1 : a == b ? 0 : UNORDERED;
    }
}
