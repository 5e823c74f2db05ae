package io.shardgate.sql.ast;

import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Select.Order;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * {@code row_number() OVER (PARTITION BY … ORDER BY …)}, the only window function. In a syntax tree it is a call whose
 * arguments are the keys, each followed by a string that says its role, so every traversal finds the keys.
 */
public record RowNumber(List<Expression> partitionBy, List<Order> orderBy) {
    public static final String FUNCTION = "row_number() OVER";

    private static final StringLiteral PARTITION = new StringLiteral("PARTITION");

    public static boolean isCall(Expression node) {
        return node instanceof Call call && call.function().equals(FUNCTION);
    }

    public static Optional<RowNumber> of(Expression node) {
        if (!isCall(node)) {
            return Optional.empty();
        }
        List<Expression> arguments = ((Call) node).arguments();
        List<Expression> partitionBy = new ArrayList<>();
        List<Order> orderBy = new ArrayList<>();
        for (int i = 0; i < arguments.size(); i += 2) {
            if (arguments.get(i + 1).equals(PARTITION)) {
                partitionBy.add(arguments.get(i));
            } else {
                String direction = ((StringLiteral) arguments.get(i + 1)).value();
                orderBy.add(new Order(arguments.get(i), direction.startsWith("DESC"), direction.endsWith("FIRST")));
            }
        }
        return Optional.of(new RowNumber(partitionBy, orderBy));
    }

    public Call toCall() {
        List<Expression> arguments = new ArrayList<>();
        partitionBy.forEach(key -> arguments.addAll(List.of(key, PARTITION)));
        orderBy.forEach(order -> arguments.addAll(List.of(order.key(), new StringLiteral(directionOf(order)))));
        return new Call(FUNCTION, arguments);
    }

    public String print(Function<Expression, String> keys) {
        StringJoiner clauses = new StringJoiner(" ", FUNCTION + " (", ")");
        if (!partitionBy.isEmpty()) {
            clauses.add("PARTITION BY " + SqlPrinter.list(partitionBy, keys));
        }
        if (!orderBy.isEmpty()) {
            clauses.add("ORDER BY "
                    + SqlPrinter.list(orderBy, order -> keys.apply(order.key()) + " " + directionOf(order)));
        }
        return clauses.toString();
    }

    private static String directionOf(Order order) {
        return (order.descending() ? "DESC" : "ASC") + (order.nullsFirst() ? " NULLS FIRST" : "");
    }
}
