package io.shardgate.function.scalar.array;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.NumericLayout;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import org.jspecify.annotations.Nullable;

/** A running sum of numbers of one type, which allocates nothing as it adds. It starts at 0. */
interface RunningSum {
    /** The type is Float64, an integer, or a decimal of more than 18 digits. */
    static RunningSum of(DataType type) {
        return TypeTraits.isWide(type) ? new Wide(type) : new Narrow(type);
    }

    void clear();

    /** @param row the row that an overflow is reported for */
    void add(Column numbers, int index, int row);

    void negate();

    boolean isNegative();

    void appendTo(Column column);

    /** Holds the sum as a {@link LongColumn} would. */
    final class Narrow implements RunningSum {
        private final boolean isFloat;
        private final boolean signed;
        private long sum;

        private Narrow(DataType type) {
            isFloat = TypeTraits.isFloat(type);
            signed = NumericValues.isSigned(type);
        }

        @Override
        public void clear() {
            sum = 0;
        }

        @Override
        public void add(Column numbers, int index, int row) {
            long value = ((LongColumn) numbers).get(index);
            sum = isFloat
                    ? NumericValues.toBits(NumericValues.toDouble(sum) + NumericValues.toDouble(value))
                    : sum + value;
        }

        @Override
        public void negate() {
            sum = isFloat ? sum ^ Long.MIN_VALUE : -sum;
        }

        @Override
        public boolean isNegative() {
            return isFloat ? NumericValues.toDouble(sum) < 0 : signed && sum < 0;
        }

        @Override
        public void appendTo(Column column) {
            ((LongColumn) column).append(sum);
        }
    }

    /** Holds the sum of wide integers, which wrap around, or of decimals, which must stay within their precision. */
    final class Wide implements RunningSum {
        private final DataType type;
        private final NumericLayout layout;
        private final WideNumber sum = new WideNumber();
        private final WideNumber operand = new WideNumber();
        private final @Nullable WideNumber limit;

        private Wide(DataType type) {
            this.type = type;
            layout = NumericLayout.of(type);
            limit = type instanceof DecimalType decimal
                    ? new WideNumber().set(1).scaleUp(decimal.precision())
                    : null;
        }

        @Override
        public void clear() {
            sum.set(0);
        }

        @Override
        public void add(Column numbers, int index, int row) {
            sum.add(operand.set(numbers, index, layout.signed()));
            if (limit != null && operand.set(sum).abs().compareWith(limit) >= 0) {
                throw RowErrors.overflow(row, type);
            }
            sum.wrap(layout.width(), layout.signed());
        }

        @Override
        public void negate() {
            sum.negate();
        }

        @Override
        public boolean isNegative() {
            return sum.isNegative();
        }

        @Override
        public void appendTo(Column column) {
            sum.appendTo(column);
        }
    }
}
