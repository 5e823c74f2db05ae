package io.shardgate.schema;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import java.util.List;
import java.util.stream.Stream;

/** Finds expressions in a parsed statement. */
final class SyntaxTraversal {
    private SyntaxTraversal() {}

    /** The elements of a tuple. Any other expression counts as a tuple of one. */
    static List<Expression> elementsOf(Expression expression) {
        return expression instanceof Expression.Call call && call.function().equals("tuple")
                ? call.arguments()
                : List.of(expression);
    }

    /** Every expression of the query at any depth, including those of its subqueries. */
    static Stream<Expression> expressionsIn(Select select) {
        Stream<Expression> own = Stream.of(
                        select.with().stream(),
                        select.items().stream(),
                        Stream.ofNullable(select.where()),
                        select.groupBy().stream(),
                        Stream.ofNullable(select.having()),
                        select.orderBy().stream().map(Select.Order::key),
                        Stream.ofNullable(select.limitBy()).flatMap(limit -> limit.keys().stream()))
                .flatMap(clause -> clause.flatMap(SyntaxTraversal::withDescendants));
        return select.from() instanceof Select.FromSubquery inner
                ? Stream.concat(own, expressionsIn(inner.select()))
                : own;
    }

    static Stream<Expression> withDescendants(Expression expression) {
        Stream<Expression> descendants = Stream.empty();
        if (expression instanceof Expression.Call call) {
            descendants = call.arguments().stream().flatMap(SyntaxTraversal::withDescendants);
        } else if (expression instanceof Expression.Cast cast) {
            descendants = withDescendants(cast.value());
        } else if (expression instanceof Expression.Lambda lambda) {
            descendants = withDescendants(lambda.body());
        } else if (expression instanceof Expression.Aliased aliased) {
            descendants = withDescendants(aliased.value());
        } else if (expression instanceof Expression.Subquery subquery) {
            descendants = expressionsIn(subquery.select());
        }
        return Stream.concat(Stream.of(expression), descendants);
    }
}
