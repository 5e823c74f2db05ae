package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.FLOAT32;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.DecimalRange;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.math.BigDecimal;
import java.util.function.IntConsumer;
import java.util.function.LongUnaryOperator;

/** The numeric casts from or to a type of 128 or 256 bits. */
final class WideCast {
    private final DataType from;
    private final DataType to;
    private final boolean exact;
    private final boolean truncates;
    private final LongUnaryOperator fitted;

    /** @param fitted checks a value against the target's range, if the target is held in a long */
    WideCast(DataType from, DataType to, boolean exact, boolean truncates, LongUnaryOperator fitted) {
        this.from = from;
        this.to = to;
        this.exact = exact;
        this.truncates = truncates;
        this.fitted = fitted;
    }

    Column convert(Column column) {
        Column results = to.newColumn();
        WideNumber number = new WideNumber();
        IntConsumer read = TypeTraits.isFloat(from)
                ? row -> readFloat(((LongColumn) column).getDouble(row), number)
                : scaled(column, number);
        Runnable append = appender(number, results);
        int row = 0;
        try {
            for (; row < column.size(); row++) {
                read.accept(row);
                append.run();
            }
        } catch (ArithmeticException e) {
            throw RowErrors.doesNotFit(column, row, from, to);
        }
        return results;
    }

    /** Reads a row as a count of the target's smallest units, unless the target is a float or a truth value. */
    private IntConsumer scaled(Column column, WideNumber number) {
        boolean signed = NumericValues.isSigned(from);
        int shift =
                TypeTraits.isFloat(to) || (to == BOOL && !exact) ? 0 : TypeTraits.scale(to) - TypeTraits.scale(from);
        return row -> rescale(number.set(column, row, signed), shift);
    }

    private void rescale(WideNumber number, int shift) {
        if (shift >= 0) {
            number.scaleUp(shift);
        } else {
            NumericValues.requireFits(number.scaleDown(-shift) || truncates || TypeTraits.isTime(from));
        }
    }

    /** A float becomes the decimal with the fewest digits that reads back as the same float. */
    private void readFloat(double value, WideNumber number) {
        NumericValues.requireFits(Double.isFinite(value));
        if (!(to instanceof DecimalType decimal)) {
            NumericValues.requireFits(truncates || value == Math.rint(value));
            number.setTruncated(value);
            return;
        }
        // Below this bound, two decimals with the same number of digits are never the same float.
        double bound = from == FLOAT32 ? 1e6 : 1e15;
        double unit = 1;
        for (int places = 0; places <= 18 && Math.abs(value * unit) < bound; places++, unit *= 10) {
            double units = Math.rint(value * unit);
            if (NumericValues.toBits(units / unit, from) == NumericValues.toBits(value)) {
                rescale(number.set((long) units), decimal.scale() - places);
                return;
            }
        }
        BigDecimal digits = new BigDecimal(from == FLOAT32 ? Float.toString((float) value) : Double.toString(value));
        rescale(number.set(digits.unscaledValue()), decimal.scale() - digits.scale());
    }

    private Runnable appender(WideNumber number, Column results) {
        if (TypeTraits.isFloat(to)) {
            double unit =
                    new WideNumber().set(1).scaleUp(TypeTraits.scale(from)).doubleValue();
            return () -> {
                long bits = NumericValues.toBits(number.doubleValue() / unit, to);
                NumericValues.requireFits(!exact || Double.isFinite(NumericValues.toDouble(bits)));
                ((LongColumn) results).append(bits);
            };
        } else if (to instanceof DecimalType decimal) {
            DecimalRange range = new DecimalRange(decimal);
            return () -> range.require(number).appendTo(results);
        } else if (to == BOOL && !exact) {
            return () -> ((LongColumn) results).append(number.isZero() ? 0 : 1);
        } else if (TypeTraits.isIntegerOfAnyWidth(to)) {
            return integerAppender(number, results);
        }
        return () -> {
            NumericValues.requireFits(number.fits(Long.BYTES, true));
            ((LongColumn) results).append(fitted.applyAsLong(number.longValue()));
        };
    }

    /** An explicit cast wraps an integer, and of a float only the sign. */
    private Runnable integerAppender(WideNumber number, Column results) {
        int width = NumericValues.width(to);
        boolean signed = NumericValues.isSigned(to);
        boolean wraps = !exact && !TypeTraits.isFloat(from) && !(from instanceof DecimalType);
        boolean wrapsSign = !exact && TypeTraits.isFloat(from);
        return () -> {
            NumericValues.requireFits(
                    wraps || number.fits(width, signed) || (wrapsSign && number.fits(width, !signed)));
            number.wrap(width, signed).appendTo(results);
        };
    }
}
