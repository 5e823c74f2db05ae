package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.INT64;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.cast.CommonType;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.math.RoundingMode;
import java.time.temporal.ValueRange;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;

/** The functions that round to a number of decimal places, which may be negative, and those that round to buckets. */
public final class RoundingFunctions {
    private RoundingFunctions() {}

    public static void register(FunctionRegistry registry) {
        // ClickHouse's round breaks a tie towards the even neighbour for a float, and away from zero for other types.
        rounding(registry, "round", Math::rint, RoundingMode.HALF_UP);
        rounding(registry, "roundBankers", Math::rint, RoundingMode.HALF_EVEN);
        rounding(registry, "floor", Math::floor, RoundingMode.FLOOR);
        rounding(registry, "ceil ceiling", Math::ceil, RoundingMode.CEILING);
        rounding(registry, "trunc truncate", NumericValues::truncate, RoundingMode.DOWN);
        registry.strict("roundDown", 2, 2, RoundingFunctions::roundDown);
        registry.strict("roundToExp2", 1, 1, arguments -> {
            ExpressionNode number = arguments.integer(0);
            boolean signed = NumericValues.isSigned(number.type());
            return number.map(number.type(), x -> signed && x < 0 ? 0 : Long.highestOneBit(x));
        });
    }

    /** Gives the largest bound that is not above the number, or else the smallest bound. */
    private static ExpressionNode roundDown(FunctionArguments arguments) {
        ExpressionNode array = arguments.require(
                1,
                type -> type instanceof ArrayType list && TypeTraits.isNumber(list.element()),
                "an array of numbers");
        DataType type = CommonType.of(List.of(arguments.number(0).type(), ((ArrayType) array.type()).element()));
        if (!array.isConstant() || ((ListColumn) array.value()).end(0) == 0) {
            throw ErrorCode.ILLEGAL_COLUMN.exception(
                    "The bounds of roundDown must be a constant array that is not empty");
        }
        Column bounds = ((ListColumn) array.cast(new ArrayType(type)).value()).child(0);
        ValueComparator comparator = ValueComparator.of(type);
        int[] order = IntStream.range(0, bounds.size()).toArray();
        IntArrays.stableSort(order, (a, b) -> comparator.compare(bounds, a, bounds, b));
        return arguments.number(0).cast(type).transform(type, numbers -> {
            int[] chosen = new int[numbers.size()];
            Arrays.setAll(chosen, row -> {
                int low = 0;
                for (int step = Integer.highestOneBit(order.length); step > 0; step /= 2) {
                    low += low + step < order.length && comparator.compare(bounds, order[low + step], numbers, row) <= 0
                            ? step
                            : 0;
                }
                return order[low];
            });
            return bounds.gather(chosen, 0, chosen.length);
        });
    }

    private static void rounding(
            FunctionRegistry registry, String names, DoubleUnaryOperator floats, RoundingMode mode) {
        registry.strict(names, 1, 2, arguments -> {
            ExpressionNode number = arguments.number(0);
            int places = arguments.constantInt(1, 0);
            int least = TypeTraits.isWide(number.type()) ? -76 : -18;
            int most = TypeTraits.isFloat(number.type()) ? 38 : 76;
            if (places < least || places > most) {
                throw arguments.badArguments(
                        "rounds " + number.type() + " to between " + least + " and " + most + " places, not " + places);
            }
            return TypeTraits.isFloat(number.type())
                    ? roundFloat(number, places, floats)
                    : roundExact(number, places, mode);
        });
    }

    private static ExpressionNode roundFloat(ExpressionNode number, int places, DoubleUnaryOperator round) {
        DataType type = number.type();
        DoubleUnaryOperator inType = x -> type == FLOAT32 ? (float) x : x;
        double unit = inType.applyAsDouble(Math.pow(10, Math.abs(places)));
        return number.map(type, bits -> {
            double value = NumericValues.toDouble(bits);
            double rounded = round.applyAsDouble(inType.applyAsDouble(places < 0 ? value / unit : value * unit));
            return Double.isInfinite(rounded)
                    ? bits
                    : NumericValues.toBits(places < 0 ? rounded * unit : rounded / unit, type);
        });
    }

    private static ExpressionNode roundExact(ExpressionNode number, int places, RoundingMode mode) {
        DataType type = number.type();
        int dropped = TypeTraits.scale(type) - places;
        if (dropped <= 0) {
            return number;
        }
        if (TypeTraits.isWide(type) || dropped > 18) {
            return DecimalArithmetic.zipWide(number, number, type, (x, same) -> x.setScale(places, mode));
        }
        long unit = NumericValues.powerOfTen(dropped);
        if (type.isInteger()) {
            return number.castExactly(INT64)
                    .map(INT64, x -> toMultiple(x, unit, mode))
                    .castExactly(type);
        }
        ValueRange range = ValueRanges.of(type);
        return number.map(type, x -> NumericValues.requireInRange(range, toMultiple(x, unit, mode)));
    }

    private static long toMultiple(long value, long unit, RoundingMode mode) {
        long below = Math.floorDiv(value, unit);
        long rest = Math.floorMod(value, unit);
        boolean up = switch (mode) {
            case FLOOR -> false;
            case CEILING -> rest > 0;
            case DOWN -> rest > 0 && value < 0;
            default -> 2 * rest == unit ? (mode == RoundingMode.HALF_UP ? value > 0 : below % 2 != 0) : 2 * rest > unit;
        };
        return Math.multiplyExact(up ? below + 1 : below, unit);
    }
}
