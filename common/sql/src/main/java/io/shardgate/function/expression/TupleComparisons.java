package io.shardgate.function.expression;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rewrites a comparison of tuples as comparisons of their elements. */
final class TupleComparisons {
    private TupleComparisons() {}

    static boolean isTuple(Expression expression) {
        return expression instanceof Call call && call.function().equals("tuple");
    }

    /** Returns the elements of a tuple, or a list of just the expression if it is no tuple. */
    static List<Expression> elements(Expression expression) {
        return isTuple(expression) ? ((Call) expression).arguments() : List.of(expression);
    }

    static Call equal(Expression left, Expression right) {
        return junction("and", pairs(left, right, (a, b) -> Call.of("equals", a, b)));
    }

    /**
     * Compares two tuples lexicographically.
     *
     * @param function the comparison that applies to the last elements
     * @param strict the same comparison without equality, which decides at the first earlier elements that differ
     */
    static Call ordered(String function, String strict, Expression left, Expression right) {
        List<Expression> equalities = pairs(left, right, (a, b) -> Call.of("equals", a, b));
        List<Expression> decisions = pairs(left, right, (a, b) -> Call.of(strict, a, b));
        int last = equalities.size() - 1;
        Call result =
                Call.of(function, elements(left).get(last), elements(right).get(last));
        for (int i = last - 1; i >= 0; i--) {
            result = Call.of("or", decisions.get(i), Call.of("and", equalities.get(i), result));
        }
        return result;
    }

    /** Rewrites {@code tuple IN set}. A tuple that contains a NULL is in no set. */
    static Call in(Expression value, Expression set) {
        List<Expression> members =
                elements(set).stream().allMatch(TupleComparisons::isTuple) ? elements(set) : List.of(set);
        List<Expression> matches = members.stream()
                .<Expression>map(member ->
                        junction("and", pairs(value, member, (a, b) -> Call.of("in", a, Call.of("tuple", b)))))
                .toList();
        return Call.of("ifNull", junction("or", matches), new NumberLiteral("0"));
    }

    private static Call junction(String function, List<Expression> conditions) {
        Expression neutral = new NumberLiteral(function.equals("and") ? "1" : "0");
        return new Call(
                function,
                Stream.concat(conditions.stream(), Stream.of(neutral, neutral)).toList());
    }

    private static List<Expression> pairs(Expression left, Expression right, BinaryOperator<Expression> comparison) {
        List<Expression> lefts = elements(left);
        List<Expression> rights = elements(right);
        if (lefts.size() != rights.size() || lefts.isEmpty()) {
            throw ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                    "Tuples of " + lefts.size() + " and " + rights.size() + " elements cannot be compared");
        }
        return IntStream.range(0, lefts.size())
                .mapToObj(i -> comparison.apply(lefts.get(i), rights.get(i)))
                .toList();
    }
}
