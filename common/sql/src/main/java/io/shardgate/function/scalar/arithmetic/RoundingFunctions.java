package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.FLOAT32;
import static io.shardgate.type.SimpleType.INT64;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import java.math.RoundingMode;
import java.time.temporal.ValueRange;
import java.util.function.DoubleUnaryOperator;

/** The functions that round to a number of decimal places, which may be negative. The result keeps its type. */
public final class RoundingFunctions {
    private RoundingFunctions() {}

    public static void register(FunctionRegistry registry) {
        // ClickHouse's round breaks a tie towards the even neighbour for a float, and away from zero for other types.
        rounding(registry, "round", Math::rint, RoundingMode.HALF_UP);
        rounding(registry, "roundBankers", Math::rint, RoundingMode.HALF_EVEN);
        rounding(registry, "floor", Math::floor, RoundingMode.FLOOR);
        rounding(registry, "ceil ceiling", Math::ceil, RoundingMode.CEILING);
        rounding(registry, "trunc truncate", NumericValues::truncate, RoundingMode.DOWN);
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
