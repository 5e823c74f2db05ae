package io.shardgate.schema;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The query of a materialized view. It runs on the rows that are inserted into the source table, and its result is
 * inserted into the target table. The result may depend only on those rows and on the time of their insert, so that
 * every replica and every retry computes the same.
 *
 * @param target the view's own name if the view has its own engine
 * @param readsSourceOnce whether the query mentions its source only once. As in ClickHouse, every mention stands for
 *     the inserted rows.
 * @param populates whether the view also gets the rows that its source held when the view was created
 */
public record MaterializedView(
        TableName name,
        TableName source,
        TableName target,
        Select select,
        boolean usesClock,
        boolean readsSourceOnce,
        boolean populates) {

    public static MaterializedView of(
            TableName name, @Nullable TableName target, Select select, boolean populates, String currentDatabase) {
        Select bound = QueryRewriter.inDatabase(select, currentDatabase);
        TableName source = leftmostTable(bound.from(), name);
        List<Select.FromTable> tables = QueryRewriter.tablesIn(bound);
        for (Select.FromTable table : tables) {
            if (!table.name().equals(source)) {
                throw refusal(
                        name,
                        "besides its source " + source + " it reads " + table.name()
                                + ", whose rows may differ on another replica or in a retry. A JOIN, UNION or subquery"
                                + " may read only the source. Join other tables in an ordinary view instead");
            }
        }
        List<CompiledExpression> calls = QueryRewriter.expressionsIn(bound).stream()
                .flatMap(each -> withoutArguments(each).stream())
                .toList();
        if (calls.stream().anyMatch(CompiledExpression::usesRandomness)) {
            throw refusal(name, "its query uses a random function. Put that in a DEFAULT of the target instead");
        }
        return new MaterializedView(
                name,
                source,
                target == null ? name : target.inDatabase(currentDatabase),
                bound,
                calls.stream().anyMatch(CompiledExpression::usesClock),
                tables.size() == 1,
                populates);
    }

    boolean hasOwnEngine() {
        return target.equals(name);
    }

    static ShardgateException refusal(TableName view, String reason) {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                "The materialized view " + view + " could not be kept exact: " + reason);
    }

    private static TableName leftmostTable(Select.@Nullable From from, TableName view) {
        if (from instanceof Select.FromTable table) {
            return table.name();
        }
        if (from instanceof Select.FromSubquery inner) {
            return leftmostTable(inner.select().from(), view);
        }
        if (from instanceof Select.FromUnion union) {
            return leftmostTable(union.selects().get(0).from(), view);
        }
        if (from instanceof Select.FromJoin join) {
            return leftmostTable(join.left(), view);
        }
        if (from instanceof Select.FromArrayJoin join) {
            return leftmostTable(join.left(), view);
        }
        throw refusal(view, "its FROM clause must begin with a table, whose inserts are to feed it");
    }

    /**
     * Compiles a call without its arguments, if that is possible. Every function that uses the clock or random numbers
     * can be called so, which finds them without knowing the types of the query's columns.
     */
    private static Optional<CompiledExpression> withoutArguments(Expression expression) {
        try {
            return expression instanceof Expression.Call call
                    ? Optional.of(CompiledExpression.compile(Expression.Call.of(call.function()), List.of()))
                    : Optional.empty();
        } catch (ShardgateException needsArguments) {
            return Optional.empty();
        }
    }
}
