package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.BOOL;
import static io.shardgate.type.SimpleType.IPV4;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.kernel.GregorianDays;
import io.shardgate.function.kernel.NumericLayout;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.SimpleType;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Casts among the types that are stored as numbers: integers, floats, decimals, dates, times, enums and IPv4. */
final class NumericCast {
    private final DataType from;
    private final DataType to;
    private final boolean exact;

    /** Whether the cast drops the fractional digits for which the target has no room, instead of refusing the value. */
    private final boolean truncates;

    private NumericCast(DataType from, DataType to, CastMode mode) {
        this.from = from;
        this.to = to;
        exact = mode != CastMode.EXPLICIT;
        truncates = !exact || TypeTraits.isTime(to) || (mode == CastMode.INSERT && to instanceof DecimalType);
    }

    /** The cast must be {@linkplain #isPossible possible}. */
    static UnaryOperator<Column> converter(DataType from, DataType to, CastMode mode) {
        return new NumericCast(from, to, mode).operator();
    }

    static boolean isPossible(DataType from, DataType to) {
        if (TypeTraits.isNumber(from) || TypeTraits.isNumber(to)) {
            return NumericLayout.of(from).isNumeric() && NumericLayout.of(to).isNumeric();
        }
        return TypeTraits.isTemporal(from) && TypeTraits.isTemporal(to);
    }

    private UnaryOperator<Column> operator() {
        if (TypeTraits.isWide(from) || TypeTraits.isWide(to)) {
            return new WideCast(
                            from, to, exact, truncates, TypeTraits.isWide(to) ? LongUnaryOperator.identity() : fitted())
                    ::convert;
        }
        LongUnaryOperator operator =
                TypeTraits.isTemporal(from) && TypeTraits.isTemporal(to) ? betweenTimes() : betweenNumbers();
        return column -> {
            long[] values = ((LongColumn) column).values();
            return convert(column, row -> operator.applyAsLong(values[row]));
        };
    }

    private Column convert(Column column, IntToLongFunction value) {
        long[] values = new long[column.size()];
        int row = 0;
        try {
            for (; row < values.length; row++) {
                values[row] = value.applyAsLong(row);
            }
        } catch (ArithmeticException e) {
            throw RowErrors.doesNotFit(column, row, from, to);
        }
        return new LongColumn(values);
    }

    private LongUnaryOperator betweenTimes() {
        ValueRange range = ValueRanges.of(to);
        ZonedTimeReader source =
                new ZonedTimeReader(from, TypeTraits.declaredZone(TypeTraits.isTime(from) ? from : to));
        if (TypeTraits.isDate(to)) {
            long earliest = exact ? Long.MIN_VALUE : source.lowerBound(to);
            return value -> NumericValues.requireInRange(range, Math.max(earliest, source.epochDay(value)));
        }
        int scale = TypeTraits.scale(to);
        return value -> NumericValues.requireInRange(range, source.ticks(value, scale));
    }

    private LongUnaryOperator betweenNumbers() {
        if (TypeTraits.isFloat(to)) {
            return toFloat();
        }
        if (to == BOOL && !exact) {
            return TypeTraits.isFloat(from)
                    ? bits -> NumericValues.toDouble(bits) != 0 ? 1 : 0
                    : value -> value != 0 ? 1 : 0;
        }
        LongUnaryOperator units = TypeTraits.isFloat(from) ? fromFloat() : rescaled();
        return units.andThen(fitted());
    }

    private LongUnaryOperator toFloat() {
        if (TypeTraits.isFloat(from)) {
            return bits -> {
                long rounded = NumericValues.toBits(NumericValues.toDouble(bits), to);
                NumericValues.requireFits(
                        !exact || rounded == bits || !Double.isInfinite(NumericValues.toDouble(rounded)));
                return rounded;
            };
        }
        double unit = (double) NumericValues.powerOfTen(TypeTraits.scale(from));
        return from == UINT64
                ? value -> NumericValues.toBits(NumericValues.unsignedToDouble(value), to)
                : value -> NumericValues.toBits((double) value / unit, to);
    }

    /** Converts a float to a count of the target's smallest units, such as hundredths for a scale of 2. */
    private LongUnaryOperator fromFloat() {
        double unit = (double) NumericValues.powerOfTen(TypeTraits.scale(to));
        return bits -> {
            double value = NumericValues.toDouble(bits);
            double nearest = Math.rint(value * unit);
            // The float 0.29 is a little less than 29 hundredths. It counts as exactly 29, since no float is nearer.
            boolean isWhole = NumericValues.toBits(nearest / unit, from) == bits;
            NumericValues.requireFits(isWhole || truncates);
            double units = exact && isWhole ? nearest : value * unit;
            if (to == UINT64 && units >= 0x1p63 && units < 0x1p64) {
                return (long) (units - 0x1p63) | Long.MIN_VALUE;
            }
            NumericValues.requireFits(units >= -0x1p63 && units < 0x1p63 && !(exact && to == UINT64 && units < 0));
            return (long) units;
        };
    }

    private LongUnaryOperator rescaled() {
        int shift = TypeTraits.scale(to) - TypeTraits.scale(from);
        long factor = NumericValues.powerOfTen(Math.abs(shift));
        boolean keepsEveryDigit = !truncates && !TypeTraits.isTime(from);
        boolean signMatters = (from == UINT64) != (to == UINT64) && (exact || !to.isInteger());
        return value -> {
            NumericValues.requireFits(value >= 0 || !signMatters);
            if (shift >= 0) {
                return Math.multiplyExact(value, factor);
            }
            NumericValues.requireFits(value % factor == 0 || !keepsEveryDigit);
            return value / factor;
        };
    }

    /** Checks a count of the target's smallest units against the target's range. An explicit cast wraps an integer. */
    private LongUnaryOperator fitted() {
        if (to.isInteger() || to == IPV4) {
            SimpleType integer = to == IPV4 ? UINT32 : (SimpleType) to;
            return value -> {
                long wrapped = NumericValues.wrap(value, integer);
                NumericValues.requireFits(wrapped == value || !exact);
                return wrapped;
            };
        }
        if (to instanceof EnumType enumeration) {
            long[] numbers = enumeration.names().keySet().stream()
                    .mapToLong(Integer::longValue)
                    .toArray();
            return value -> {
                NumericValues.requireFits(Arrays.binarySearch(numbers, value) >= 0);
                return value;
            };
        }
        ValueRange range = ValueRanges.of(to);
        // A number too large to be a day is a time in seconds.
        return TypeTraits.isDate(to) && !exact
                ? value -> NumericValues.requireInRange(
                        range, value > range.getMaximum() ? value / GregorianDays.DAY : value)
                : value -> NumericValues.requireInRange(range, value);
    }
}
