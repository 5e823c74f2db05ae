package io.shardgate.function.scalar.datetime;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.DATE32;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.GregorianDays;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ValueRange;
import java.util.Map;
import java.util.function.LongUnaryOperator;

/**
 * The functions that round a date or a time down to the start of its period. The result is a Date for a week or a
 * longer period, and a time otherwise.
 */
public final class DateRoundingFunctions {
    private static final int FIRST_MONDAY = 4;
    private static final int MONTHS_BEFORE_1900 = 1900 * 12;

    private DateRoundingFunctions() {}

    public static void register(FunctionRegistry registry) {
        period(registry, "toStartOfYear", IntervalUnit.YEAR, 1);
        period(registry, "toStartOfQuarter", IntervalUnit.QUARTER, 1);
        period(registry, "toStartOfMonth", IntervalUnit.MONTH, 1);
        period(registry, "toMonday", IntervalUnit.WEEK, 1);
        period(registry, "toStartOfDay", IntervalUnit.DAY, 1);
        period(registry, "toStartOfHour", IntervalUnit.HOUR, 1);
        period(registry, "toStartOfFifteenMinutes", IntervalUnit.MINUTE, 15);
        period(registry, "toStartOfTenMinutes", IntervalUnit.MINUTE, 10);
        period(registry, "toStartOfFiveMinutes toStartOfFiveMinute", IntervalUnit.MINUTE, 5);
        period(registry, "toStartOfMinute", IntervalUnit.MINUTE, 1);
        period(registry, "timeSlot", IntervalUnit.MINUTE, 30);
        Map.of("Second", 0, "Millisecond", 3, "Microsecond", 6, "Nanosecond", 9)
                .forEach((unit, scale) ->
                        registry.strict("toStartOf" + unit, 1, 1, arguments -> fraction(arguments, scale)));
        registry.strict("toStartOfWeek", 1, 3, arguments -> dayOfWeek(arguments, 0));
        registry.strict("toLastDayOfWeek", 1, 3, arguments -> dayOfWeek(arguments, 6));
        registry.strict(
                "toStartOfISOYear",
                1,
                2,
                arguments -> toDay(
                        arguments.get(0),
                        arguments.timeReader(0, 1),
                        day -> day - GregorianDays.dayOfWeek(day) + 1 - 7 * (GregorianDays.isoWeek(day) - 1)));
        registry.strict(
                "toLastDayOfMonth last_day",
                1,
                2,
                arguments -> toDay(
                        arguments.get(0),
                        arguments.timeReader(0, 1),
                        day -> GregorianDays.firstDayOfMonth(GregorianDays.monthNumber(day) + 1) - 1));
        registry.strict("toStartOfInterval", 2, 4, DateRoundingFunctions::startOfInterval);
        registry.strict("dateTrunc date_trunc", 2, 3, DateRoundingFunctions::truncate);
    }

    private static void period(FunctionRegistry registry, String names, IntervalUnit unit, int count) {
        registry.strict(names, 1, 2, arguments -> start(arguments.get(0), arguments.timeReader(0, 1), unit, count));
    }

    /** The result keeps the argument's precision, unless the unit is finer. */
    private static ExpressionNode fraction(FunctionArguments arguments, int scale) {
        ExpressionNode time = arguments.require(0, TypeTraits::isTime, "a time");
        int dropped = TypeTraits.scale(time.type()) - scale;
        if (dropped < 0) {
            return time.cast(new DateTime64Type(scale, TypeTraits.declaredZone(time.type())));
        }
        long unit = NumericValues.powerOfTen(dropped);
        return time.map(time.type(), ticks -> floor(ticks, unit));
    }

    /** A week starts on Sunday if the mode is even, and on Monday if it is odd. */
    private static ExpressionNode dayOfWeek(FunctionArguments arguments, int offset) {
        int origin = arguments.constantInt(1, 0) % 2 == 0 ? FIRST_MONDAY - 1 : FIRST_MONDAY;
        return toDay(arguments.get(0), arguments.timeReader(0, 2), day -> origin + floor(day - origin, 7) + offset);
    }

    /** The compiler has already replaced the INTERVAL argument with two arguments: its amount and its unit's name. */
    private static ExpressionNode startOfInterval(FunctionArguments arguments) {
        if (arguments.size() < 3) {
            throw arguments.illegalType(1, "an INTERVAL");
        }
        int count = arguments.constantInt(1, 0);
        if (count <= 0) {
            throw arguments.badArguments("needs a positive interval");
        }
        IntervalUnit unit = IntervalUnit.named(arguments, 2);
        return arguments.size() == 4 && TypeTraits.isTemporal(arguments.type(3))
                ? fromOrigin(arguments, unit, count)
                : start(arguments.get(0), arguments.timeReader(0, 3), unit, count);
    }

    /** Counts the periods from an origin. Only periods whose length depends on no calendar and no zone are supported. */
    private static ExpressionNode fromOrigin(FunctionArguments arguments, IntervalUnit unit, int count) {
        DataType type = arguments.temporal(0).type();
        ExpressionNode origin = arguments.require(3, type::equals, "of the first argument's type, " + type);
        ZoneId zone = TypeTraits.declaredZone(type);
        boolean isUtc = zone == null || zone.normalized().equals(ZoneOffset.UTC);
        boolean isDate = TypeTraits.isDate(type);
        boolean supported = switch (unit) {
            case SECOND, MINUTE -> !isDate;
            case HOUR -> !isDate && isUtc && 24 % count == 0;
            case DAY, WEEK -> isUtc;
            default -> false;
        };
        if (!supported) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "With an origin, toStartOfInterval takes seconds and minutes, and in UTC also days, weeks and hours that divide a day");
        }
        long ticksPerDay = isDate ? 1 : GregorianDays.DAY * NumericValues.powerOfTen(TypeTraits.scale(type));
        long ticks =
                unit.kind() == IntervalUnit.Kind.DAYS ? ticksPerDay : NumericValues.powerOfTen(TypeTraits.scale(type));
        return arguments.get(0).zip(origin, type, (time, first) -> {
            if (time < first) {
                throw arguments.badArguments("needs an origin that is not after the time");
            }
            return first
                    + floor(Math.subtractExact(time, first), Math.multiplyExact((long) count * unit.size(), ticks));
        });
    }

    private static ExpressionNode truncate(FunctionArguments arguments) {
        ZonedTimeReader times = arguments.timeReader(1, 2);
        ExpressionNode start = start(arguments.get(1), times, IntervalUnit.named(arguments, 0), 1);
        if (!(arguments.type(1) == DATE32 || arguments.type(1) instanceof DateTime64Type)) {
            return start;
        }
        return start.reinterpretAs(
                start.type() == DATE
                        ? DATE32
                        : new DateTime64Type(TypeTraits.scale(start.type()), times.declaredZone()));
    }

    private static ExpressionNode start(ExpressionNode time, ZonedTimeReader times, IntervalUnit unit, int count) {
        long length = (long) unit.size() * count;
        return switch (unit) {
            case NANOSECOND, MICROSECOND, MILLISECOND ->
                time.map(
                        new DateTime64Type(unit.size(), times.declaredZone()),
                        value -> floor(times.ticks(value, unit.size()), count));
            case SECOND, MINUTE -> toTime(time, times, value -> floor(times.epochSecond(value), length));
            case HOUR -> toTime(time, times, value -> startOfHours(times, value, length));
            case DAY ->
                toTime(
                        time,
                        times,
                        value -> times.epochSecondOfLocal(floor(times.epochDay(value), count) * GregorianDays.DAY));
            case WEEK -> toDay(time, times, day -> FIRST_MONDAY + floor(day - FIRST_MONDAY, length));
            case MONTH, QUARTER ->
                toDay(
                        time,
                        times,
                        day -> GregorianDays.firstDayOfMonth(MONTHS_BEFORE_1900
                                + floor(GregorianDays.monthNumber(day) - MONTHS_BEFORE_1900, length)));
            case YEAR ->
                toDay(time, times, day -> GregorianDays.firstDayOfMonth(floor(GregorianDays.monthNumber(day), length)));
        };
    }

    /**
     * Periods of several hours count from local midnight. When clocks go back, the repeated hour is two one-hour
     * periods.
     */
    private static long startOfHours(ZonedTimeReader times, long value, long length) {
        long elapsed = times.secondOfDay(value) % length;
        return length == GregorianDays.HOUR
                ? times.epochSecond(value) - elapsed
                : times.epochSecondOfLocal(times.localSecond(value) - elapsed);
    }

    private static ExpressionNode toDay(ExpressionNode time, ZonedTimeReader times, LongUnaryOperator start) {
        return bounded(time, times, DATE, value -> start.applyAsLong(times.epochDay(value)));
    }

    private static ExpressionNode toTime(ExpressionNode time, ZonedTimeReader times, LongUnaryOperator start) {
        return bounded(time, times, new DateTimeType(times.declaredZone()), start);
    }

    private static ExpressionNode bounded(
            ExpressionNode time, ZonedTimeReader times, DataType type, LongUnaryOperator start) {
        ValueRange range = ValueRanges.of(type);
        long earliest = times.lowerBound(type);
        return time.map(
                type, value -> NumericValues.requireInRange(range, Math.max(earliest, start.applyAsLong(value))));
    }

    private static long floor(long value, long unit) {
        return value - Math.floorMod(value, unit);
    }
}
