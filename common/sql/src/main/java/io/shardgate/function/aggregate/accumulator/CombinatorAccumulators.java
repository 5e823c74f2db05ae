package io.shardgate.function.aggregate.accumulator;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.type.DataType;
import java.util.Arrays;

/** The wrappers that choose which rows reach an accumulator, or what it gives when none has. */
public final class CombinatorAccumulators {
    private CombinatorAccumulators() {}

    /** Skips the rows in which an argument is NULL, and passes the others on without their Nullable wrappers. */
    public static Accumulator skippingNulls(Accumulator nested, int arguments) {
        Column[] values = new Column[arguments];
        return new ForwardingAccumulator(nested) {
            @Override
            public void add(Column[] columns, int row) {
                boolean hasNull = false;
                for (int i = 0; i < values.length; i++) {
                    hasNull |= ColumnLoops.isNull(columns[i], row);
                    values[i] = ColumnLoops.valuesOf(columns[i]);
                }
                if (!hasNull) {
                    super.add(values, row);
                }
                Arrays.fill(values, null);
            }
        };
    }

    /** {@code -If}: skips the rows in which the argument at {@code condition} is zero or NULL. */
    public static Accumulator filtered(Accumulator nested, int condition, boolean isFloat) {
        return new ForwardingAccumulator(nested) {
            @Override
            public void add(Column[] columns, int row) {
                LongColumn flags = (LongColumn) ColumnLoops.valuesOf(columns[condition]);
                if (!ColumnLoops.isNull(columns[condition], row)
                        && (isFloat ? flags.getDouble(row) != 0 : flags.get(row) != 0)) {
                    super.add(columns, row);
                }
            }
        };
    }

    /** {@code -Array}: adds the elements of each row's arrays. */
    public static Accumulator overElements(Accumulator nested, int arguments) {
        Column[] elements = new Column[arguments];
        return new ForwardingAccumulator(nested) {
            @Override
            public void add(Column[] columns, int row) {
                ListColumn first = (ListColumn) columns[0];
                for (int i = 0; i < elements.length; i++) {
                    ListColumn arrays = (ListColumn) columns[i];
                    if (arrays.start(row) != first.start(row) || arrays.end(row) != first.end(row)) {
                        throw ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH.exception(
                                "The arrays that are aggregated together must have the same size in each row");
                    }
                    elements[i] = arrays.child(0);
                }
                for (int element = first.start(row); element < first.end(row); element++) {
                    super.add(elements, element);
                }
                Arrays.fill(elements, null);
            }
        };
    }

    /**
     * Gives the default of {@code result} if no row has counted.
     *
     * @param result the nested result's type, or the Nullable form of that
     */
    public static Accumulator orDefault(Accumulator nested, DataType nestedResult, DataType result) {
        boolean addsNullable = result.isNullable() && !nestedResult.isNullable();
        return new ForwardingAccumulator(nested) {
            @Override
            public void appendResult(Column into) {
                if (isEmpty()) {
                    result.appendDefault(into);
                } else {
                    super.appendResult(addsNullable ? ColumnLoops.valuesOf(into) : into);
                }
            }
        };
    }
}
