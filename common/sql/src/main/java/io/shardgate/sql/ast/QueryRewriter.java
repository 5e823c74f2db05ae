package io.shardgate.sql.ast;

import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Select.From;
import io.shardgate.sql.ast.Select.FromTable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Copies a query, with a change applied to every node of its FROM clauses and to every node of its expressions, at any
 * depth. The tables of a FROM clause are visited from left to right, and before those of the other clauses.
 */
public record QueryRewriter(UnaryOperator<From> sources, UnaryOperator<Expression> nodes) {

    /** Returns every mention of a table. */
    public static List<FromTable> tablesIn(Select select) {
        List<From> found = new ArrayList<>();
        new QueryRewriter(collectingInto(found), UnaryOperator.identity()).rewrite(select);
        return found.stream()
                .filter(FromTable.class::isInstance)
                .map(FromTable.class::cast)
                .toList();
    }

    /** Returns every node of the query's expressions, including those of its subqueries. */
    public static List<Expression> expressionsIn(Select select) {
        List<Expression> found = new ArrayList<>();
        new QueryRewriter(UnaryOperator.identity(), collectingInto(found)).rewrite(select);
        return found;
    }

    /** Writes out the current database in a query that is to be stored, because later sessions have other ones. */
    public static Select inDatabase(Select select, String database) {
        return new QueryRewriter(
                        from -> from instanceof FromTable table
                                ? new FromTable(table.name().inDatabase(database), table.alias(), table.isFinal())
                                : from,
                        UnaryOperator.identity())
                .rewrite(select);
    }

    public Select rewrite(Select select) {
        From from = select.from() == null ? null : rewrite(select.from());
        Select.LimitBy limitBy = select.limitBy();
        return new Select(
                select.with().stream()
                        .map(item -> new Aliased(rewrite(item.value()), item.alias()))
                        .toList(),
                select.distinct(),
                rewrite(select.items()),
                from,
                rewriteIfPresent(select.where()),
                rewrite(select.groupBy()),
                rewriteIfPresent(select.having()),
                select.orderBy().stream()
                        .map(order -> new Select.Order(rewrite(order.key()), order.descending(), order.nullsFirst()))
                        .toList(),
                limitBy == null ? null : new Select.LimitBy(limitBy.count(), rewrite(limitBy.keys())),
                select.limit(),
                select.offset());
    }

    public Expression rewrite(Expression expression) {
        Expression copy = expression;
        if (expression instanceof Call call) {
            copy = new Call(call.function(), rewrite(call.arguments()));
        } else if (expression instanceof Expression.Cast cast) {
            copy = new Expression.Cast(rewrite(cast.value()), cast.type());
        } else if (expression instanceof Expression.Lambda lambda) {
            copy = new Expression.Lambda(lambda.parameters(), rewrite(lambda.body()));
        } else if (expression instanceof Aliased aliased) {
            copy = new Aliased(rewrite(aliased.value()), aliased.alias());
        } else if (expression instanceof Expression.Asterisk all) {
            copy = new Expression.Asterisk(
                    all.qualifier(),
                    all.except(),
                    all.replace().stream().map(item -> (Aliased) rewrite(item)).toList());
        } else if (expression instanceof Expression.Subquery subquery) {
            copy = new Expression.Subquery(rewrite(subquery.select()));
        }
        return nodes.apply(copy);
    }

    private From rewrite(From from) {
        return sources.apply(withChildrenRewritten(from));
    }

    private From withChildrenRewritten(From from) {
        if (from instanceof FromTable) {
            return from;
        }
        if (from instanceof Select.FromSubquery subquery) {
            return new Select.FromSubquery(rewrite(subquery.select()), subquery.alias());
        }
        if (from instanceof Select.FromUnion union) {
            return new Select.FromUnion(
                    union.selects().stream().map(this::rewrite).toList(), union.alias());
        }
        if (from instanceof Select.FromJoin join) {
            return new Select.FromJoin(
                    join.kind(),
                    rewrite(join.left()),
                    rewrite(join.right()),
                    rewriteIfPresent(join.on()),
                    join.using(),
                    join.usesNulls());
        }
        if (from instanceof Select.FromArrayJoin join) {
            return new Select.FromArrayJoin(rewrite(join.left()), rewrite(join.arrays()), join.keepsEmpty());
        }
        Select.FromFunction function = (Select.FromFunction) from;
        return new Select.FromFunction(
                new Call(function.call().function(), rewrite(function.call().arguments())), function.alias());
    }

    private List<Expression> rewrite(List<Expression> expressions) {
        List<Expression> copies = new ArrayList<>(expressions.size());
        for (Expression expression : expressions) {
            copies.add(rewrite(expression));
        }
        return List.copyOf(copies);
    }

    private @Nullable Expression rewriteIfPresent(@Nullable Expression expression) {
        return expression == null ? null : rewrite(expression);
    }

    private static <T> UnaryOperator<T> collectingInto(List<T> found) {
        return each -> {
            found.add(each);
            return each;
        };
    }
}
