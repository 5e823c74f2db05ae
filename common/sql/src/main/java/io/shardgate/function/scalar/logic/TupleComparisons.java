package io.shardgate.function.scalar.logic;

import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.TupleNodes;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.TupleType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Compares tuples by position, whatever their elements are called. Each pair of elements is compared as two values
 * would be, so the result is NULL if it depends on an element that is NULL.
 */
final class TupleComparisons {
    private TupleComparisons() {}

    static ExpressionNode compare(ExpressionNode left, ExpressionNode right, Comparison operator) {
        List<ExpressionNode> equalities = pairs(left, right, ComparisonFunctions::equal);
        if (Stream.of(left, right).anyMatch(tuple -> tuple.type().children().contains(TypeTraits.NULL))) {
            // In ClickHouse, a NULL that is written out decides the result whatever the other elements are.
            return ExpressionNode.defaultOf(TypeTraits.nullable(UINT8));
        }
        return switch (operator) {
            case EQUALS -> ConditionalFunctions.all(equalities);
            case NOT_EQUALS -> ConditionalFunctions.not(ConditionalFunctions.all(equalities));
            case LESS, LESS_OR_EQUALS -> ordered(left, right, equalities, Comparison.LESS, operator);
            case GREATER, GREATER_OR_EQUALS -> ordered(left, right, equalities, Comparison.GREATER, operator);
        };
    }

    static List<ExpressionNode> pairs(
            ExpressionNode left, ExpressionNode right, BinaryOperator<ExpressionNode> comparison) {
        int size = ((TupleType) left.type()).elements().size();
        if (size != ((TupleType) right.type()).elements().size()) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                    left.type() + " cannot be compared with " + right.type());
        }
        return IntStream.range(0, size)
                .mapToObj(i -> comparison.apply(TupleNodes.element(left, i), TupleNodes.element(right, i)))
                .toList();
    }

    /** The first elements that differ decide by {@code strict}, and the last elements by {@code operator}. */
    private static ExpressionNode ordered(
            ExpressionNode left,
            ExpressionNode right,
            List<ExpressionNode> equalities,
            Comparison strict,
            Comparison operator) {
        int last = equalities.size() - 1;
        ExpressionLimits.checkDepth(2 * last);
        ExpressionNode result =
                ComparisonFunctions.compare(TupleNodes.element(left, last), TupleNodes.element(right, last), operator);
        for (int i = last - 1; i >= 0; i--) {
            result = ConditionalFunctions.any(List.of(
                    ComparisonFunctions.compare(TupleNodes.element(left, i), TupleNodes.element(right, i), strict),
                    ConditionalFunctions.all(List.of(equalities.get(i), result))));
        }
        return result;
    }
}
