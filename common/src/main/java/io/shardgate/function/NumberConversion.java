package io.shardgate.function;

import static io.shardgate.data.SimpleType.BOOL;
import static io.shardgate.data.SimpleType.FLOAT32;
import static io.shardgate.data.SimpleType.IPV4;
import static io.shardgate.data.SimpleType.UINT32;
import static io.shardgate.data.SimpleType.UINT64;

import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.DateTime64Type;
import io.shardgate.data.DecimalType;
import io.shardgate.data.EnumType;
import io.shardgate.data.LongColumn;
import io.shardgate.data.SimpleType;
import io.shardgate.text.Ranges;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;

/** Conversions among the types that are numbers underneath: integers, floats, decimals, dates, times, enums and IPv4. */
final class NumberConversion {
    private final DataType from;
    private final DataType to;
    private final boolean exact;

    /** Whether digits after the point that the target has no room for are dropped. */
    private final boolean cuts;

    private NumberConversion(DataType from, DataType to, Conversion policy) {
        this.from = from;
        this.to = to;
        exact = policy != Conversion.EXPLICIT;
        cuts = !exact || Types.isTime(to) || (policy == Conversion.INSERT && to instanceof DecimalType);
    }

    static Optional<UnaryOperator<Column>> between(DataType from, DataType to, Conversion policy) {
        return isPossible(from, to) ? Optional.of(new NumberConversion(from, to, policy).operator()) : Optional.empty();
    }

    private static boolean isPossible(DataType from, DataType to) {
        if (Types.isNumber(from) || Types.isNumber(to)) {
            return isNumeric(from) && isNumeric(to);
        }
        return Types.isTemporal(from) && Types.isTemporal(to);
    }

    private static boolean isNumeric(DataType type) {
        return Types.isNumber(type) || Types.isIntegral(type) || type instanceof DateTime64Type;
    }

    private UnaryOperator<Column> operator() {
        if (Decimals.isWide(to)) {
            return this::toWideDecimal;
        }
        if (Decimals.isWide(from)) {
            return column -> convert(column, row -> fromWideDecimal(Decimals.read(column, row, from)));
        }
        LongUnaryOperator operator = Types.isTemporal(from) && Types.isTemporal(to) ? betweenTimes() : betweenNumbers();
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
            throw Refusals.misfit(column, row, from, to);
        }
        return new LongColumn(values);
    }

    private LongUnaryOperator betweenTimes() {
        ValueRange range = Ranges.of(to);
        Timeline source = new Timeline(from, Types.declaredZone(Types.isTime(from) ? from : to));
        if (Types.isDate(to)) {
            long earliest = exact ? Long.MIN_VALUE : source.earliest(to);
            return value -> Numbers.within(range, Math.max(earliest, source.day(value)));
        }
        int scale = Types.scale(to);
        return value -> Numbers.within(range, source.ticks(value, scale));
    }

    private LongUnaryOperator betweenNumbers() {
        if (Types.isFloat(to)) {
            return toFloat();
        }
        if (to == BOOL && !exact) {
            return Types.isFloat(from) ? bits -> Numbers.real(bits) != 0 ? 1 : 0 : value -> value != 0 ? 1 : 0;
        }
        LongUnaryOperator units = Types.isFloat(from) ? fromFloat() : rescaled();
        return units.andThen(fitted());
    }

    private LongUnaryOperator toFloat() {
        if (Types.isFloat(from)) {
            return bits -> {
                long rounded = Numbers.bits(Numbers.real(bits), to);
                Numbers.require(!exact || rounded == bits || !Double.isInfinite(Numbers.real(rounded)));
                return rounded;
            };
        }
        double unit = (double) Numbers.powerOfTen(Types.scale(from));
        return from == UINT64
                ? value -> Numbers.bits(Numbers.unsignedToDouble(value), to)
                : value -> Numbers.bits((double) value / unit, to);
    }

    /** To a count of the target's smallest units. */
    private LongUnaryOperator fromFloat() {
        double unit = (double) Numbers.powerOfTen(Types.scale(to));
        return bits -> {
            double value = Numbers.real(bits);
            double nearest = Math.rint(value * unit);
            // 0.29 is a little less than 29 hundredths, but no float is nearer to them.
            boolean isWhole = Numbers.bits(nearest / unit, from) == bits;
            Numbers.require(isWhole || cuts);
            double units = exact && isWhole ? nearest : value * unit;
            if (to == UINT64 && units >= 0x1p63 && units < 0x1p64) {
                return (long) (units - 0x1p63) | Long.MIN_VALUE;
            }
            Numbers.require(units >= -0x1p63 && units < 0x1p63 && !(exact && to == UINT64 && units < 0));
            return (long) units;
        };
    }

    private LongUnaryOperator rescaled() {
        int shift = Types.scale(to) - Types.scale(from);
        long factor = Numbers.powerOfTen(Math.abs(shift));
        boolean keepsEveryDigit = !cuts && !Types.isTime(from);
        boolean signMatters = (from == UINT64) != (to == UINT64) && (exact || !to.isInteger());
        return value -> {
            Numbers.require(value >= 0 || !signMatters);
            if (shift >= 0) {
                return Math.multiplyExact(value, factor);
            }
            Numbers.require(value % factor == 0 || !keepsEveryDigit);
            return value / factor;
        };
    }

    /** From a count of the target's smallest units to its value. */
    private LongUnaryOperator fitted() {
        if (to.isInteger() || to == IPV4) {
            SimpleType integer = to == IPV4 ? UINT32 : (SimpleType) to;
            return value -> {
                long wrapped = Numbers.wrap(value, integer);
                Numbers.require(wrapped == value || !exact);
                return wrapped;
            };
        }
        if (to instanceof EnumType enumeration) {
            long[] numbers = enumeration.names().keySet().stream()
                    .mapToLong(Integer::longValue)
                    .toArray();
            return value -> {
                Numbers.require(Arrays.binarySearch(numbers, value) >= 0);
                return value;
            };
        }
        ValueRange range = Ranges.of(to);
        // A number too large to be a day is a time in seconds.
        return Types.isDate(to) && !exact
                ? value -> Numbers.within(range, value > range.getMaximum() ? value / Civil.DAY : value)
                : value -> Numbers.within(range, value);
    }

    private long fromWideDecimal(BigDecimal value) {
        if (Types.isFloat(to)) {
            return Numbers.bits(value.doubleValue(), to);
        }
        BigInteger units = value.setScale(Types.scale(to), rounding()).unscaledValue();
        boolean isLargeUInt64 = to == UINT64 && units.signum() > 0 && units.bitLength() == Long.SIZE;
        Numbers.require(to != UINT64 || units.signum() >= 0);
        return isLargeUInt64 ? units.longValue() : fitted().applyAsLong(units.longValueExact());
    }

    private Column toWideDecimal(Column column) {
        Column decimals = to.newColumn();
        for (int row = 0; row < column.size(); row++) {
            try {
                BigDecimal value = Types.isFloat(from)
                        ? shortestDecimal(((LongColumn) column).getDouble(row))
                        : Decimals.read(column, row, from);
                Decimals.append(value.setScale(Types.scale(to), rounding()), (DecimalType) to, decimals);
            } catch (ArithmeticException e) {
                throw Refusals.misfit(column, row, from, to);
            }
        }
        return decimals;
    }

    private BigDecimal shortestDecimal(double value) {
        Numbers.require(Double.isFinite(value));
        return new BigDecimal(from == FLOAT32 ? Float.toString((float) value) : Double.toString(value));
    }

    private RoundingMode rounding() {
        return cuts ? RoundingMode.DOWN : RoundingMode.UNNECESSARY;
    }
}
