package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.DATE;
import static io.shardgate.type.SimpleType.DATE32;
import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.GregorianDays;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.function.scalar.datetime.IntervalUnit;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.time.temporal.ValueRange;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** The functions that add an interval to a date or a time, and that measure the distance between two. */
public final class DateArithmeticFunctions {
    /** This range has more days or months than any type spans, and is small enough that no step overflows a long. */
    private static final ValueRange CALENDAR_AMOUNTS = ValueRange.of(-1_000_000, 1_000_000);

    private DateArithmeticFunctions() {}

    public static void register(FunctionRegistry registry) {
        for (IntervalUnit unit : IntervalUnit.values()) {
            registry.strict(
                    "add" + unit.title() + "s", 2, 2, arguments -> add(time(arguments, 0), arguments.number(1), unit));
            registry.strict(
                    "subtract" + unit.title() + "s",
                    2,
                    2,
                    arguments -> add(time(arguments, 0), ArithmeticFunctions.negate(arguments.number(1)), unit));
        }
        registry.strict(
                "dateAdd date_add timestampAdd",
                3,
                3,
                arguments -> add(time(arguments, 2), arguments.number(1), IntervalUnit.named(arguments, 0)));
        registry.strict(
                "dateSub date_sub timestampSub",
                3,
                3,
                arguments -> add(
                        time(arguments, 2),
                        ArithmeticFunctions.negate(arguments.number(1)),
                        IntervalUnit.named(arguments, 0)));
        registry.strict("dateDiff date_diff timestampDiff", 3, 4, arguments -> {
            IntervalUnit unit = IntervalUnit.named(arguments, 0);
            LongUnaryOperator start = periodNumber(arguments.timeReader(1, 3), unit);
            LongUnaryOperator end = periodNumber(arguments.timeReader(2, 3), unit);
            return arguments
                    .get(1)
                    .zip(
                            arguments.get(2),
                            INT64,
                            (a, b) -> Math.subtractExact(end.applyAsLong(b), start.applyAsLong(a)));
        });
    }

    /** Builds {@code time + amount}. The amount counts days if it is added to a date, and seconds otherwise. */
    static ExpressionNode plus(ExpressionNode time, ExpressionNode amount) {
        return add(time, amount, TypeTraits.isDate(time.type()) ? IntervalUnit.DAY : IntervalUnit.SECOND);
    }

    static ExpressionNode difference(FunctionArguments arguments) {
        boolean areDates = TypeTraits.isDate(arguments.type(0));
        ExpressionNode a = arguments.get(0);
        ExpressionNode b =
                arguments.require(1, type -> TypeTraits.isDate(type) == areDates, areDates ? "a date" : "a time");
        if (a.type() instanceof DateTime64Type || b.type() instanceof DateTime64Type) {
            return DecimalArithmetic.additive(
                    seconds(a), seconds(b), Math::subtractExact, (x, y, scratch) -> x.subtract(y));
        }
        return a.zip(b, INT32, (x, y) -> Math.toIntExact(x - y));
    }

    private static ExpressionNode seconds(ExpressionNode time) {
        return time.reinterpretAs(new DecimalType(18, TypeTraits.scale(time.type())));
    }

    private static ExpressionNode time(FunctionArguments arguments, int index) {
        return arguments.type(index) == STRING
                ? arguments.get(index).cast(new DateTime64Type(3, null))
                : arguments.temporal(index);
    }

    private static ExpressionNode add(ExpressionNode time, ExpressionNode amount, IntervalUnit unit) {
        DataType type = sumType(time.type(), unit);
        ValueRange range = ValueRanges.of(type);
        LongBinaryOperator move = move(type, unit);
        ExpressionNode whole = amount.type() == UINT64 || amount.type() instanceof WideIntegerType
                ? amount.castExactly(INT64)
                : amount.cast(INT64);
        return time.cast(type)
                .zip(
                        whole,
                        type,
                        (value, count) -> NumericValues.requireInRange(range, move.applyAsLong(value, count)));
    }

    private static DataType sumType(DataType type, IntervalUnit unit) {
        return switch (unit.kind()) {
            case FRACTION ->
                new DateTime64Type(Math.max(unit.size(), TypeTraits.scale(type)), TypeTraits.declaredZone(type));
            case SECONDS -> type == DATE ? DateTimeType.UTC : type == DATE32 ? new DateTime64Type(3, null) : type;
            case DAYS, MONTHS -> type;
        };
    }

    private static LongBinaryOperator move(DataType type, IntervalUnit unit) {
        ZonedTimeReader times = new ZonedTimeReader(type, TypeTraits.declaredZone(type));
        long second = times.ticksPerSecond();
        if (unit.kind() == IntervalUnit.Kind.FRACTION || unit.kind() == IntervalUnit.Kind.SECONDS) {
            long ticks = unit.kind() == IntervalUnit.Kind.SECONDS
                    ? second * unit.size()
                    : second / NumericValues.powerOfTen(unit.size());
            return (value, count) -> Math.addExact(value, Math.multiplyExact(count, ticks));
        }
        return (value, count) -> {
            long steps = NumericValues.requireInRange(CALENDAR_AMOUNTS, count) * unit.size();
            long day = unit.kind() == IntervalUnit.Kind.DAYS
                    ? times.epochDay(value) + steps
                    : GregorianDays.plusMonths(times.epochDay(value), steps);
            if (TypeTraits.isDate(type)) {
                return day;
            }
            long instant = times.epochSecondOfLocal(day * GregorianDays.DAY + times.secondOfDay(value));
            return Math.addExact(Math.multiplyExact(instant, second), Math.floorMod(value, second));
        };
    }

    /**
     * Maps a value to the number of its period, so that the difference of two numbers counts the boundaries crossed.
     */
    private static LongUnaryOperator periodNumber(ZonedTimeReader times, IntervalUnit unit) {
        return switch (unit.kind()) {
            case FRACTION -> value -> times.ticks(value, unit.size());
            case SECONDS ->
                value -> Math.floorDiv(
                        times.epochSecond(value) + Math.floorMod(times.offset(times.epochSecond(value)), unit.size()),
                        unit.size());
            case DAYS -> value -> Math.floorDiv(times.epochDay(value) + 3, unit.size());
            case MONTHS -> value -> GregorianDays.monthNumber(times.epochDay(value)) / unit.size();
        };
    }
}
