package io.shardgate.sql.ast;

import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Finds expressions in a parsed statement. */
public final class SyntaxTraversal {
    private SyntaxTraversal() {}

    /** The elements of a tuple. Any other expression counts as a tuple of one. */
    public static List<Expression> elementsOf(Expression expression) {
        return expression instanceof Expression.Call call && call.function().equals("tuple")
                ? call.arguments()
                : List.of(expression);
    }

    /** Every node of the expression, including those of its subqueries. */
    public static Stream<Expression> withDescendants(Expression expression) {
        Stream.Builder<Expression> found = Stream.builder();
        new QueryRewriter(UnaryOperator.identity(), node -> {
                    found.add(node);
                    return node;
                })
                .rewrite(expression);
        return found.build();
    }
}
