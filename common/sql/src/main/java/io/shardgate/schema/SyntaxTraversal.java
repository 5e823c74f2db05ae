package io.shardgate.schema;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import java.util.List;
import java.util.stream.Stream;

/** Ways into the syntax tree. */
final class SyntaxTraversal {
    private SyntaxTraversal() {}

    /** A tuple's elements, or else the expression alone. */
    static List<Expression> elementsOf(Expression expression) {
        return expression instanceof Expression.Call call && call.function().equals("tuple")
                ? call.arguments()
                : List.of(expression);
    }

    /** Every expression at any depth, those of nested queries too. */
    static Stream<Expression> expressionsIn(Select select) {
        Stream<Expression> own = Stream.of(
                        select.with().stream(),
                        select.items().stream(),
                        Stream.ofNullable(select.where()),
                        select.groupBy().stream(),
                        Stream.ofNullable(select.having()),
                        select.orderBy().stream().map(Select.Order::key),
                        Stream.ofNullable(select.limitBy()).flatMap(limit -> limit.keys().stream()))
                .flatMap(clause -> clause.flatMap(SyntaxTraversal::withParts));
        return select.from() instanceof Select.FromSubquery inner
                ? Stream.concat(own, expressionsIn(inner.select()))
                : own;
    }

    private static Stream<Expression> withParts(Expression expression) {
        Stream<Expression> parts = Stream.empty();
        if (expression instanceof Expression.Call call) {
            parts = call.arguments().stream().flatMap(SyntaxTraversal::withParts);
        } else if (expression instanceof Expression.Cast cast) {
            parts = withParts(cast.value());
        } else if (expression instanceof Expression.Aliased aliased) {
            parts = withParts(aliased.value());
        } else if (expression instanceof Expression.Subquery subquery) {
            parts = expressionsIn(subquery.select());
        }
        return Stream.concat(Stream.of(expression), parts);
    }
}
