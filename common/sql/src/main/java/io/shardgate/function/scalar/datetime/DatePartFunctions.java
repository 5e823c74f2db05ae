package io.shardgate.function.scalar.datetime;

import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.UINT16;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.LongColumn;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;

/** The functions that extract a field from a date or a time, and that convert to and from Unix timestamps. */
public final class DatePartFunctions {
    private DatePartFunctions() {}

    public static void register(FunctionRegistry registry) {
        ofDay(registry, "toYear year", UINT16, GregorianDays::year);
        ofDay(registry, "toQuarter quarter", UINT8, GregorianDays::quarter);
        ofDay(registry, "toMonth month", UINT8, GregorianDays::month);
        ofDay(registry, "toDayOfMonth day dayOfMonth", UINT8, GregorianDays::dayOfMonth);
        ofDay(registry, "toDayOfYear dayOfYear", UINT16, GregorianDays::dayOfYear);
        ofDay(registry, "toISOYear", UINT16, GregorianDays::isoYear);
        ofDay(registry, "toISOWeek", UINT8, GregorianDays::isoWeek);
        ofDay(registry, "toYYYYMM", UINT32, DatePartFunctions::yyyymm);
        ofDay(registry, "toYYYYMMDD", UINT32, DatePartFunctions::yyyymmdd);
        ofDay(registry, "toRelativeYearNum", UINT16, GregorianDays::year);
        ofDay(registry, "toRelativeQuarterNum", UINT32, day -> GregorianDays.monthNumber(day) / 3);
        ofDay(registry, "toRelativeMonthNum", UINT32, day -> GregorianDays.monthNumber(day) + 1);
        relative(
                registry,
                "toRelativeWeekNum",
                times -> value -> (times.epochDay(value) + 8 - GregorianDays.dayOfWeek(times.epochDay(value))) / 7);
        relative(registry, "toRelativeDayNum", times -> times::epochDay);
        relative(
                registry,
                "toRelativeMinuteNum",
                times -> value -> Math.floorDiv(times.epochSecond(value), GregorianDays.MINUTE));
        relative(registry, "toRelativeSecondNum", times -> times::epochSecond);
        registry.strict("toRelativeHourNum", 1, 2, DatePartFunctions::relativeHour);
        registry.strict("toWeek", 1, 3, arguments -> week(arguments, UINT8));
        registry.strict("toYearWeek", 1, 3, arguments -> week(arguments, UINT32));
        ofTime(registry, "toHour hour", second -> second / GregorianDays.HOUR);
        ofTime(registry, "toMinute minute", second -> second / GregorianDays.MINUTE % 60);
        ofTime(registry, "toSecond second", second -> second % 60);
        registry.strict("toDayOfWeek dayOfWeek", 1, 3, DatePartFunctions::dayOfWeek);
        registry.strict("toYYYYMMDDhhmmss", 1, 2, arguments -> {
            ZonedTimeReader times = arguments.timeReader(0, 1);
            return arguments
                    .get(0)
                    .map(
                            UINT64,
                            value -> yyyymmdd(times.epochDay(value)) * 1_000_000 + hhmmss(times.secondOfDay(value)));
        });
        registry.strict("toMillisecond", 1, 2, arguments -> {
            ZonedTimeReader times = arguments.timeReader(0, 1);
            return arguments.get(0).map(UINT16, value -> Math.floorMod(times.ticks(value, 3), 1000));
        });

        registry.strict(
                "toUnixTimestamp",
                1,
                2,
                arguments -> arguments
                        .get(0)
                        .cast(new DateTimeType(arguments.zone(1)))
                        .reinterpretAs(UINT32));
        registry.strict("fromUnixTimestamp from_unixtime", 1, 3, DatePartFunctions::fromUnixTimestamp);
        Map.of("Second", 0, "Milli", 3, "Micro", 6, "Nano", 9).forEach((unit, scale) -> {
            registry.strict("toUnixTimestamp64" + unit, 1, 1, arguments -> {
                ZonedTimeReader times = arguments.timeReader(0, 1);
                return arguments.get(0).map(INT64, value -> times.ticks(value, scale));
            });
            registry.strict("fromUnixTimestamp64" + unit, 1, 2, arguments -> {
                DataType type = new DateTime64Type(scale, arguments.zone(1));
                ValueRange range = ValueRanges.of(type);
                return arguments
                        .integer(0)
                        .castExactly(INT64)
                        .map(type, ticks -> NumericValues.requireInRange(range, ticks));
            });
        });
    }

    /** With a format, the time is printed as formatDateTime prints it. */
    private static ExpressionNode fromUnixTimestamp(FunctionArguments arguments) {
        if (arguments.size() == 1) {
            return arguments.integer(0).cast(DateTimeType.UTC);
        }
        List<ExpressionNode> nodes = new ArrayList<>(arguments.all());
        nodes.set(
                0,
                TypeTraits.isTemporal(arguments.type(0))
                        ? arguments.get(0)
                        : arguments.integer(0).cast(DateTimeType.UTC));
        return FormatDateTimeFunction.bind(arguments.withNodes(nodes));
    }

    private static void ofDay(FunctionRegistry registry, String names, DataType type, LongUnaryOperator part) {
        registry.strict(names, 1, 2, arguments -> {
            ZonedTimeReader times = arguments.timeReader(0, 1);
            return arguments.get(0).transform(type, column -> ofDays((LongColumn) column, times, part));
        });
    }

    /**
     * Reuses the previous row's result while the day stays the same. Neighbouring rows mostly share their day, and a
     * partition key is computed twice for every inserted row.
     */
    private static LongColumn ofDays(LongColumn values, ZonedTimeReader times, LongUnaryOperator part) {
        long[] parts = new long[values.size()];
        long lastDay = 0;
        for (int row = 0; row < parts.length; row++) {
            long day = times.epochDay(values.get(row));
            parts[row] = row > 0 && day == lastDay ? parts[row - 1] : part.applyAsLong(day);
            lastDay = day;
        }
        return new LongColumn(parts);
    }

    /** Defines a function that counts periods since 1970. */
    private static void relative(
            FunctionRegistry registry, String name, Function<ZonedTimeReader, LongUnaryOperator> count) {
        registry.strict(name, 1, 2, arguments -> relative(arguments, count.apply(arguments.timeReader(0, 1))));
    }

    private static ExpressionNode relative(FunctionArguments arguments, LongUnaryOperator count) {
        return arguments.get(0).map(INT64, count).castExactly(UINT32);
    }

    /** ClickHouse counts from another origin in a zone whose offset was not always whole hours, so only UTC is taken. */
    private static ExpressionNode relativeHour(FunctionArguments arguments) {
        ZonedTimeReader times = arguments.timeReader(0, 1);
        ZoneId zone = times.declaredZone();
        if (zone != null && !zone.normalized().equals(ZoneOffset.UTC)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "toRelativeHourNum is supported only in UTC. Give 'UTC' as its second argument");
        }
        return relative(arguments, value -> Math.floorDiv(times.epochSecond(value), GregorianDays.HOUR));
    }

    /** Builds {@code toWeek}, or {@code toYearWeek} if the type is UInt32. Modes 0 to 7 are those of MySQL's WEEK. */
    private static ExpressionNode week(FunctionArguments arguments, DataType type) {
        ZonedTimeReader times = arguments.timeReader(0, 2);
        int mode = arguments.constantInt(1, 0);
        if (mode < 0 || mode > 7) {
            throw arguments.badArguments("takes a mode from 0 to 7, not " + mode);
        }
        boolean fromMonday = (mode & 1) != 0;
        boolean hasWeekZero = (mode & 2) == 0 && type == UINT8;
        // A week belongs to the year of its fourth day, or else to that of its first.
        int decidingDay = fromMonday == ((mode & 4) == 0) ? 3 : 0;
        return arguments.get(0).map(type, value -> {
            long day = times.epochDay(value);
            long deciding = day - (GregorianDays.dayOfWeek(day) - (fromMonday ? 1 : 0)) % 7 + decidingDay;
            long year = GregorianDays.year(hasWeekZero ? day : deciding);
            long week = Math.floorDiv(deciding - GregorianDays.firstDayOfMonth(12 * year), 7) + 1;
            return type == UINT8 ? week : year * 100 + week;
        });
    }

    private static void ofTime(FunctionRegistry registry, String names, LongUnaryOperator part) {
        registry.strict(names, 1, 2, arguments -> {
            ZonedTimeReader times = arguments.timeReader(0, 1);
            return arguments
                    .require(0, TypeTraits::isTime, "a time")
                    .map(UINT8, value -> part.applyAsLong(times.secondOfDay(value)));
        });
    }

    /** The modes number the days 1–7 from Monday, 0–6 from Monday, 0–6 from Sunday and 1–7 from Sunday. */
    private static ExpressionNode dayOfWeek(FunctionArguments arguments) {
        ZonedTimeReader times = arguments.timeReader(0, 2);
        int mode = arguments.constantInt(1, 0) & 3;
        int first = mode == 0 || mode == 3 ? 1 : 0;
        return arguments
                .get(0)
                .map(UINT8, value -> GregorianDays.dayOfWeek(times.epochDay(value) + mode / 2) - 1 + first);
    }

    private static long yyyymm(long day) {
        long months = GregorianDays.monthNumber(day);
        return months / 12 * 100 + months % 12 + 1;
    }

    private static long yyyymmdd(long day) {
        return yyyymm(day) * 100 + GregorianDays.dayOfMonth(day);
    }

    private static long hhmmss(long second) {
        return second / GregorianDays.HOUR * 10_000 + second / GregorianDays.MINUTE % 60 * 100 + second % 60;
    }
}
