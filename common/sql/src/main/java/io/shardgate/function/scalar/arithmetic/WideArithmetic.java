package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.kernel.NumericLayout;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.function.LongBinaryOperator;
import java.util.function.UnaryOperator;

/**
 * Arithmetic on two integers of which at least one has 128 or 256 bits. Unlike a narrow result, a wide one is only as
 * wide as the wider operand, and wraps, as in ClickHouse.
 */
final class WideArithmetic {
    /** Computes one row. It may change all three numbers, and returns the one that holds the result. */
    @FunctionalInterface
    interface Operation {
        WideNumber apply(WideNumber left, WideNumber right, WideNumber scratch);
    }

    private WideArithmetic() {}

    static boolean applies(ExpressionNode a, ExpressionNode b) {
        return TypeTraits.isIntegerOfAnyWidth(a.type())
                && TypeTraits.isIntegerOfAnyWidth(b.type())
                && (TypeTraits.isWide(a.type()) || TypeTraits.isWide(b.type()));
    }

    static ExpressionNode plus(ExpressionNode a, ExpressionNode b) {
        return zip(a, b, wider(a, b), (x, y, scratch) -> x.add(y));
    }

    static ExpressionNode minus(ExpressionNode a, ExpressionNode b) {
        return zip(
                a,
                b,
                NumericValues.integerOfAnyWidth(Math.max(width(a), width(b)), true),
                (x, y, scratch) -> x.subtract(y));
    }

    static ExpressionNode multiply(ExpressionNode a, ExpressionNode b) {
        return zip(a, b, wider(a, b), (x, y, scratch) -> x.multiply(y));
    }

    /** If either operand is signed, both are read as signed. */
    static ExpressionNode intDiv(ExpressionNode a, ExpressionNode b) {
        boolean signed = isSigned(a) || isSigned(b);
        int width = width(a);
        DataType type = NumericValues.integerOfAnyWidth(width, signed);
        ExpressionNode divisor = b.cast(NumericValues.integerOfAnyWidth(Math.max(width, width(b)), signed));
        return zip(a.cast(type), divisor, type, (x, y, quotient) -> {
            x.divideInto(quotient, nonZero(y));
            if (!quotient.fits(width, signed)) {
                throw ErrorCode.ILLEGAL_DIVISION.exception("Division of the smallest " + type + " by minus one");
            }
            return quotient;
        });
    }

    /** ClickHouse converts both operands to the type of the wider one, or of the divisor if they are equally wide. */
    static ExpressionNode modulo(ExpressionNode a, ExpressionNode b) {
        int width = isSigned(a) && width(b) < Long.BYTES ? 2 * width(b) : width(b);
        DataType common = width(a) > width(b) ? a.type() : b.type();
        return zip(
                a.cast(common),
                b.cast(common),
                NumericValues.integerOfAnyWidth(width, isSigned(a)),
                (x, y, quotient) -> x.divideInto(quotient, nonZero(y)));
    }

    static ExpressionNode positiveModulo(ExpressionNode a, ExpressionNode b) {
        return zip(
                modulo(a, b),
                b,
                NumericValues.integerOfAnyWidth(width(b), false),
                (remainder, divisor, scratch) -> remainder.isNegative() ? remainder.add(divisor.abs()) : remainder);
    }

    static ExpressionNode bitwise(ExpressionNode a, ExpressionNode b, LongBinaryOperator operator) {
        return zip(a, b, wider(a, b), (x, y, scratch) -> x.combine(y, operator));
    }

    static DataType wider(ExpressionNode a, ExpressionNode b) {
        return NumericValues.integerOfAnyWidth(Math.max(width(a), width(b)), isSigned(a) || isSigned(b));
    }

    static ExpressionNode map(ExpressionNode number, DataType type, UnaryOperator<WideNumber> operator) {
        return zip(number, ExpressionNode.constant(UINT8, 0), type, (x, unused, scratch) -> operator.apply(x));
    }

    /** The operands may also be decimals, which are read unscaled. Results are wrapped to the type's width. */
    static ExpressionNode zip(ExpressionNode a, ExpressionNode b, DataType type, Operation operation) {
        NumericLayout result = NumericLayout.of(type);
        boolean leftSigned = isSigned(a);
        boolean rightSigned = isSigned(b);
        return ExpressionNode.of(type, List.of(a, b), (columns, rows) -> {
            Column results = type.newColumn();
            WideNumber left = new WideNumber();
            WideNumber right = new WideNumber();
            WideNumber scratch = new WideNumber();
            int row = 0;
            try {
                for (; row < rows; row++) {
                    left.set(columns.get(0), row, leftSigned);
                    right.set(columns.get(1), row, rightSigned);
                    operation
                            .apply(left, right, scratch)
                            .wrap(result.width(), result.signed())
                            .appendTo(results);
                }
            } catch (ArithmeticException e) {
                throw RowErrors.overflow(row, type);
            } catch (ShardgateException e) {
                throw RowErrors.inRow(row, e);
            }
            return results;
        });
    }

    static WideNumber nonZero(WideNumber divisor) {
        if (divisor.isZero()) {
            throw RowErrors.divisionByZero();
        }
        return divisor;
    }

    private static int width(ExpressionNode number) {
        return NumericValues.width(number.type());
    }

    private static boolean isSigned(ExpressionNode number) {
        return NumericValues.isSigned(number.type());
    }
}
