package io.shardgate.function.aggregate.accumulator;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.List;

/**
 * The levels that a quantile function is asked for.
 *
 * @param givesArray whether the result is an array with a value for each level, as for {@code quantiles}
 */
public record QuantileLevels(List<Double> levels, boolean givesArray) {
    /** Computes one quantile. */
    @FunctionalInterface
    interface Source {
        void appendQuantile(double level, Column into);
    }

    public DataType resultType(DataType quantile) {
        return givesArray ? new ArrayType(quantile) : quantile;
    }

    void appendResult(Source source, Column into) {
        if (givesArray) {
            ListColumn arrays = (ListColumn) into;
            for (int i = 0; i < levels.size(); i++) {
                source.appendQuantile(levels.get(i), arrays.child(0));
            }
            arrays.endRow();
        } else {
            source.appendQuantile(levels.get(0), into);
        }
    }

    /** Appends the quantile of no values. */
    static void appendUndefined(DataType type, Column into) {
        if (TypeTraits.isFloat(type)) {
            ((LongColumn) into).appendDouble(Double.NaN);
        } else {
            type.appendDefault(into);
        }
    }
}
