package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.IPV4;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NumberLiterals;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.function.scalar.logic.ConditionalFunctions;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.List;
import java.util.function.BinaryOperator;

/**
 * The arithmetic operators. An integer result is twice as wide as the wider operand, up to 64 bits. At 64 bits it
 * wraps, as in ClickHouse.
 */
public final class ArithmeticFunctions {
    private ArithmeticFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("plus", 2, 2, ArithmeticFunctions::plus);
        registry.strict("minus", 2, 2, ArithmeticFunctions::minus);
        registry.strict("multiply", 2, 2, ArithmeticFunctions::multiply);
        registry.strict("divide", 2, 2, ArithmeticFunctions::divide);
        registry.strict("intDiv", 2, 2, arguments -> intDiv(operand(arguments, 0), operand(arguments, 1)));
        registry.strict("modulo mod", 2, 2, arguments -> modulo(storedNumber(arguments, 0), operand(arguments, 1)));
        registry.strict("intDivOrZero", 2, 2, arguments -> orZero(arguments, ArithmeticFunctions::intDiv));
        registry.strict("moduloOrZero", 2, 2, arguments -> orZero(arguments, ArithmeticFunctions::modulo));
        registry.strict("positiveModulo positive_modulo pmod", 2, 2, ArithmeticFunctions::positiveModulo);
        registry.strict("negate", 1, 1, arguments -> negate(arguments.number(0)));
        registry.strict("abs", 1, 1, arguments -> abs(arguments.number(0)));
    }

    private static ExpressionNode plus(FunctionArguments arguments) {
        for (int time = 0; time < 2; time++) {
            if (TypeTraits.isTemporal(arguments.type(time))) {
                return DateArithmeticFunctions.plus(arguments.get(time), arguments.number(1 - time));
            }
        }
        ExpressionNode a = operand(arguments, 0);
        ExpressionNode b = operand(arguments, 1);
        if (DecimalArithmetic.applies(a, b)) {
            return DecimalArithmetic.additive(a, b, Math::addExact, (x, y, scratch) -> x.add(y));
        } else if (WideArithmetic.applies(a, b)) {
            return WideArithmetic.plus(a, b);
        }
        return areIntegers(a, b) ? a.zip(b, widened(a, b), Long::sum) : a.zipDoubles(b, Double::sum);
    }

    private static ExpressionNode minus(FunctionArguments arguments) {
        if (TypeTraits.isTemporal(arguments.type(0))) {
            return TypeTraits.isTemporal(arguments.type(1))
                    ? DateArithmeticFunctions.difference(arguments)
                    : DateArithmeticFunctions.plus(arguments.get(0), negate(arguments.number(1)));
        }
        ExpressionNode a = operand(arguments, 0);
        ExpressionNode b = operand(arguments, 1);
        if (DecimalArithmetic.applies(a, b)) {
            return DecimalArithmetic.additive(a, b, Math::subtractExact, (x, y, scratch) -> x.subtract(y));
        } else if (WideArithmetic.applies(a, b)) {
            return WideArithmetic.minus(a, b);
        }
        return areIntegers(a, b)
                ? a.zip(b, NumericValues.signed(widened(a, b).width()), (x, y) -> x - y)
                : a.zipDoubles(b, (x, y) -> x - y);
    }

    private static ExpressionNode multiply(FunctionArguments arguments) {
        ExpressionNode a = operand(arguments, 0);
        ExpressionNode b = operand(arguments, 1);
        if (DecimalArithmetic.applies(a, b)) {
            return DecimalArithmetic.multiply(a, b);
        } else if (WideArithmetic.applies(a, b)) {
            return WideArithmetic.multiply(a, b);
        }
        return areIntegers(a, b) ? a.zip(b, widened(a, b), (x, y) -> x * y) : a.zipDoubles(b, (x, y) -> x * y);
    }

    private static ExpressionNode divide(FunctionArguments arguments) {
        ExpressionNode a = operand(arguments, 0);
        ExpressionNode b = operand(arguments, 1);
        return DecimalArithmetic.applies(a, b) ? DecimalArithmetic.divide(a, b) : a.zipDoubles(b, (x, y) -> x / y);
    }

    /** If either operand is signed, both are read as signed, so a large unsigned value turns negative. */
    private static ExpressionNode intDiv(ExpressionNode a, ExpressionNode b) {
        if (WideArithmetic.applies(a, b)) {
            return WideArithmetic.intDiv(a, b);
        }
        int width = NumericValues.width(a.type());
        boolean signed = NumericValues.isSigned(a.type()) || NumericValues.isSigned(b.type());
        DataType type = NumericValues.integerOfAnyWidth(width, signed);
        if (DecimalArithmetic.applies(a, b)) {
            return DecimalArithmetic.divide(a, b).cast(type);
        }
        if (!areIntegers(a, b)) {
            return a.zipDoubles(b, (x, y) -> NumericValues.truncate(x / nonZero(y)))
                    .castExactly(type);
        }
        if (!signed) {
            return a.zip(b, type, (x, y) -> Long.divideUnsigned(x, nonZero(y)));
        }
        SimpleType divisor = NumericValues.signed(Math.max(width, NumericValues.width(b.type())));
        long smallest = -1L << (Byte.SIZE * width - 1);
        return a.cast(type).zip(b.cast(divisor), type, (x, y) -> {
            if (x == smallest && y == -1) {
                throw ErrorCode.ILLEGAL_DIVISION.exception("Division of the smallest " + type + " by minus one");
            }
            return x / nonZero(y);
        });
    }

    /**
     * ClickHouse computes the remainder by the rules of C++: a signed operand becomes unsigned if the other operand is
     * unsigned, at least as wide, and at least 32 bits wide.
     */
    private static ExpressionNode modulo(ExpressionNode a, ExpressionNode b) {
        if (DecimalArithmetic.applies(a, b)) {
            return DecimalArithmetic.additive(
                    a,
                    b,
                    (x, y) -> x % nonZero(y),
                    (x, y, quotient) -> x.divideInto(quotient, WideArithmetic.nonZero(y)));
        } else if (WideArithmetic.applies(a, b)) {
            return WideArithmetic.modulo(a, b);
        }
        if (!areIntegers(a, b)) {
            return a.zipDoubles(b, (x, y) -> x - NumericValues.truncate(x / y) * y);
        }
        int width = NumericValues.width(b.type());
        SimpleType type =
                NumericValues.isSigned(a.type()) ? NumericValues.signed(2 * width) : NumericValues.unsigned(width);
        SimpleType promoted = NumericValues.unsigned(Math.max(4, Math.max(width, NumericValues.width(a.type()))));
        if (a.type() != promoted && b.type() != promoted) {
            return a.zip(b, type, (x, y) -> NumericValues.wrap(x % nonZero(y), type));
        }
        return a.zip(
                b,
                type,
                (x, y) -> NumericValues.wrap(
                        Long.remainderUnsigned(
                                NumericValues.wrap(x, promoted), nonZero(NumericValues.wrap(y, promoted))),
                        type));
    }

    private static ExpressionNode positiveModulo(FunctionArguments arguments) {
        if (WideArithmetic.applies(arguments.get(0), arguments.get(1))) {
            return WideArithmetic.positiveModulo(arguments.get(0), arguments.get(1));
        }
        ExpressionNode divisor = arguments.integer(1);
        SimpleType type = NumericValues.unsigned(NumericValues.width(divisor.type()));
        boolean signed = NumericValues.isSigned(arguments.type(0));
        return modulo(arguments.integer(0), divisor)
                .zip(abs(divisor), type, (remainder, size) -> signed && remainder < 0 ? remainder + size : remainder);
    }

    private static ExpressionNode orZero(FunctionArguments arguments, BinaryOperator<ExpressionNode> division) {
        ExpressionNode divisor = operand(arguments, 1);
        ExpressionNode quotient = division.apply(operand(arguments, 0), divisor);
        return ConditionalFunctions.choose(
                List.of(divisor.cast(FLOAT64), quotient, ExpressionNode.defaultOf(quotient.type())));
    }

    static ExpressionNode negate(ExpressionNode number) {
        DataType type = number.type();
        if (type instanceof WideIntegerType wide) {
            return WideArithmetic.map(number, NumericValues.integerOfAnyWidth(wide.width(), true), WideNumber::negate);
        } else if (type instanceof DecimalType) {
            return TypeTraits.isWide(type)
                    ? WideArithmetic.map(number, type, WideNumber::negate)
                    : number.map(type, x -> -x);
        }
        if (TypeTraits.isFloat(type)) {
            return number.mapDoubles(x -> -x).reinterpretAs(type);
        }
        SimpleType signed = NumericValues.signed(NumericValues.width(type) * (NumericValues.isSigned(type) ? 1 : 2));
        return number.map(signed, x -> NumericValues.wrap(-x, signed));
    }

    private static ExpressionNode abs(ExpressionNode number) {
        DataType type = number.type();
        if (type instanceof WideIntegerType wide) {
            return WideArithmetic.map(number, NumericValues.integerOfAnyWidth(wide.width(), false), WideNumber::abs);
        } else if (type instanceof DecimalType) {
            return TypeTraits.isWide(type)
                    ? WideArithmetic.map(number, type, WideNumber::abs)
                    : number.map(type, Math::abs);
        }
        if (TypeTraits.isFloat(type)) {
            return number.mapDoubles(Math::abs).reinterpretAs(type);
        }
        return NumericValues.isSigned(type)
                ? number.map(NumericValues.unsigned(NumericValues.width(type)), Math::abs)
                : number;
    }

    private static ExpressionNode operand(FunctionArguments arguments, int index) {
        return arguments.type(index) == IPV4
                ? arguments.integer(index)
                : NumberLiterals.beside(arguments.type(1 - index), arguments.number(index));
    }

    private static ExpressionNode storedNumber(FunctionArguments arguments, int index) {
        return TypeTraits.isIntegral(arguments.type(index)) ? arguments.integer(index) : operand(arguments, index);
    }

    private static boolean areIntegers(ExpressionNode a, ExpressionNode b) {
        return a.type().isInteger() && b.type().isInteger();
    }

    private static SimpleType widened(ExpressionNode a, ExpressionNode b) {
        return NumericValues.integer(
                2 * Math.max(NumericValues.width(a.type()), NumericValues.width(b.type())), a.type(), b.type());
    }

    static long nonZero(long divisor) {
        if (divisor == 0) {
            throw RowErrors.divisionByZero();
        }
        return divisor;
    }

    private static double nonZero(double divisor) {
        if (divisor == 0) {
            throw RowErrors.divisionByZero();
        }
        return divisor;
    }
}
