package io.shardgate.function.scalar.arithmetic;

import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.WideIntegerType.INT256;

import io.shardgate.column.Column;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.kernel.DecimalRange;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.WideDecimals;
import io.shardgate.function.kernel.WideNumber;
import io.shardgate.text.codec.ValueRanges;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.temporal.ValueRange;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.LongBinaryOperator;

/**
 * Arithmetic on a Decimal and another Decimal or an integer. The result is as wide as the wider Decimal, and a result
 * that overflows is an error.
 */
final class DecimalArithmetic {
    private DecimalArithmetic() {}

    static boolean applies(ExpressionNode a, ExpressionNode b) {
        return (a.type() instanceof DecimalType || b.type() instanceof DecimalType)
                && !TypeTraits.isFloat(a.type())
                && !TypeTraits.isFloat(b.type());
    }

    /**
     * Builds an operation whose operands are first brought to the same scale, such as a sum. It uses {@code narrow} if
     * the result type fits a long, and {@code wide} otherwise.
     */
    static ExpressionNode additive(
            ExpressionNode a, ExpressionNode b, LongBinaryOperator narrow, WideArithmetic.Operation wide) {
        DecimalType type = result(a, b, Math.max(scale(a), scale(b)));
        if (TypeTraits.isWide(type)) {
            DecimalRange range = new DecimalRange(type);
            int leftShift = type.scale() - scale(a);
            int rightShift = type.scale() - scale(b);
            return WideArithmetic.zip(
                    a,
                    b,
                    type,
                    (x, y, scratch) -> range.require(wide.apply(scaled(x, leftShift), scaled(y, rightShift), scratch)));
        }
        long left = NumericValues.powerOfTen(type.scale() - scale(a));
        long right = NumericValues.powerOfTen(type.scale() - scale(b));
        return zip(a, b, type, (x, y) -> narrow.applyAsLong(Math.multiplyExact(x, left), Math.multiplyExact(y, right)));
    }

    static ExpressionNode multiply(ExpressionNode a, ExpressionNode b) {
        DecimalType type = result(a, b, scale(a) + scale(b));
        return TypeTraits.isWide(type)
                ? zipWide(a, b, type, BigDecimal::multiply)
                : zip(a, b, type, Math::multiplyExact);
    }

    static ExpressionNode divide(ExpressionNode a, ExpressionNode b) {
        DecimalType type = result(a, b, a.type() instanceof DecimalType ? scale(a) : scale(b));
        if (TypeTraits.isWide(type)) {
            return zipWide(a, b, type, (x, y) -> x.divide(nonZero(y), type.scale(), RoundingMode.DOWN));
        }
        int shift = type.scale() - scale(a) + scale(b);
        return zip(
                a,
                b,
                type,
                (x, y) -> Math.multiplyExact(x, NumericValues.powerOfTen(shift)) / ArithmeticFunctions.nonZero(y));
    }

    private static WideNumber scaled(WideNumber number, int digits) {
        NumericValues.requireFits(number.scaleUp(digits).fits(INT256.width(), true));
        return number;
    }

    private static BigDecimal nonZero(BigDecimal divisor) {
        if (divisor.signum() == 0) {
            throw RowErrors.divisionByZero();
        }
        return divisor;
    }

    private static ExpressionNode zip(
            ExpressionNode a, ExpressionNode b, DecimalType type, LongBinaryOperator operator) {
        ValueRange range = ValueRanges.of(type);
        return signed(a)
                .zip(signed(b), type, (x, y) -> NumericValues.requireInRange(range, operator.applyAsLong(x, y)));
    }

    private static ExpressionNode signed(ExpressionNode number) {
        return number.type() == UINT64 || number.type() instanceof WideIntegerType ? number.castExactly(INT64) : number;
    }

    private static DecimalType result(ExpressionNode a, ExpressionNode b, int scale) {
        return WideDecimals.typeFor(Math.max(precision(a), precision(b)), scale);
    }

    private static int precision(ExpressionNode number) {
        return number.type() instanceof DecimalType decimal ? decimal.precision() : 0;
    }

    private static int scale(ExpressionNode number) {
        return TypeTraits.scale(number.type());
    }

    /** Applies an operator to values of any width, and truncates its results to the type's scale. */
    static ExpressionNode zipWide(
            ExpressionNode left, ExpressionNode right, DataType type, BinaryOperator<BigDecimal> operator) {
        return ExpressionNode.of(type, List.of(left, right), (columns, rows) -> {
            Column results = type.newColumn();
            for (int row = 0; row < rows; row++) {
                try {
                    BigDecimal result = operator.apply(
                            WideDecimals.read(columns.get(0), row, left.type()),
                            WideDecimals.read(columns.get(1), row, right.type()));
                    WideDecimals.append(result.setScale(TypeTraits.scale(type), RoundingMode.DOWN), type, results);
                } catch (ArithmeticException e) {
                    throw RowErrors.overflow(row, type);
                }
            }
            return results;
        });
    }
}
