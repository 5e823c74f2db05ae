package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.UINT16;
import static io.shardgate.type.SimpleType.UINT8;
import static io.shardgate.type.WideIntegerType.INT128;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;

/** The bitwise functions of integers. A result is as wide as the wider operand, and signed if either is. */
public final class BitFunctions {
    private BitFunctions() {}

    public static void register(FunctionRegistry registry) {
        bitwise(registry, "bitAnd", (x, y) -> x & y);
        bitwise(registry, "bitOr", (x, y) -> x | y);
        bitwise(registry, "bitXor", (x, y) -> x ^ y);
        registry.strict("bitShiftLeft", 2, 2, arguments -> shift(arguments, /* left= */ true));
        registry.strict("bitShiftRight", 2, 2, arguments -> shift(arguments, /* left= */ false));
        registry.strict("bitNot", 1, 1, arguments -> {
            ExpressionNode number = integer(arguments, 0);
            return number.type() instanceof SimpleType type
                    ? number.map(type, x -> NumericValues.wrap(~x, type))
                    : WideArithmetic.map(number, number.type(), WideNumber::not);
        });
        registry.strict("bitCount", 1, 1, arguments -> bitCount(integer(arguments, 0)));
        registry.strict("bitTest", 2, 2, BitFunctions::bitTest);
    }

    private static void bitwise(FunctionRegistry registry, String name, LongBinaryOperator operator) {
        registry.strict(name, 2, 2, arguments -> {
            ExpressionNode a = integer(arguments, 0);
            ExpressionNode b = integer(arguments, 1);
            return WideArithmetic.wider(a, b) instanceof SimpleType type
                    ? a.zip(b, type, (x, y) -> NumericValues.wrap(operator.applyAsLong(x, y), type))
                    : WideArithmetic.bitwise(a, b, operator);
        });
    }

    private static ExpressionNode shift(FunctionArguments arguments, boolean left) {
        ExpressionNode places = arguments.integer(1);
        DataType type = WideArithmetic.wider(integer(arguments, 0), places);
        ExpressionNode number = integer(arguments, 0).cast(type);
        int bits = Byte.SIZE * NumericValues.width(type);
        if (type instanceof SimpleType narrow) {
            return number.zip(
                    places,
                    type,
                    (x, by) -> shiftsOut(by, bits)
                            ? 0
                            : NumericValues.wrap(
                                    left ? x << by : narrow.isSignedInteger() ? x >> by : x >>> by, narrow));
        }
        return WideArithmetic.zip(number, places, type, (x, by, scratch) -> {
            if (shiftsOut(by.longValue(), bits)) {
                return x.set(0);
            }
            return left ? x.shiftLeft((int) by.longValue()) : x.shiftRight((int) by.longValue());
        });
    }

    private static boolean shiftsOut(long by, int bits) {
        if (by < 0) {
            throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception("Bits cannot be shifted by " + by + " places");
        }
        return by >= bits;
    }

    private static ExpressionNode bitCount(ExpressionNode number) {
        if (number.type() instanceof WideIntegerType wide) {
            return WideArithmetic.map(
                    number,
                    wide.width() == INT128.width() ? UINT8 : UINT16,
                    x -> x.set(x.wrap(wide.width(), false).bitCount()));
        }
        LongUnaryOperator stored = NumericValues.storedBits(number.type());
        return number.map(UINT8, x -> Long.bitCount(stored.applyAsLong(x)));
    }

    private static ExpressionNode bitTest(FunctionArguments arguments) {
        ExpressionNode number = arguments.integer(0);
        int bits = Byte.SIZE * NumericValues.width(number.type());
        return number.zip(arguments.integer(1), UINT8, (x, bit) -> {
            if (bit < 0 || bit >= bits) {
                throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(number.type() + " has no bit " + bit);
            }
            return x >> bit & 1;
        });
    }

    private static ExpressionNode integer(FunctionArguments arguments, int index) {
        ExpressionNode number =
                NumberLiterals.beside(arguments.type(arguments.size() - 1 - index), arguments.get(index));
        return number.type() instanceof WideIntegerType ? number : arguments.integer(index);
    }
}
