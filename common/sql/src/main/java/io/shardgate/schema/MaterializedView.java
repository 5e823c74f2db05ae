package io.shardgate.schema;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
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
 */
public record MaterializedView(TableName name, TableName source, TableName target, Select select, boolean usesClock) {
    static MaterializedView of(TableName name, @Nullable TableName target, Select select, String currentDatabase) {
        if (SyntaxTraversal.expressionsIn(select)
                .anyMatch(each -> each instanceof Expression.Subquery inner
                        && inner.select().from() != null)) {
            throw refusal(name, "a subquery reads stored rows, which may differ on another replica or in a retry");
        }
        List<CompiledExpression> calls = SyntaxTraversal.expressionsIn(select)
                .flatMap(each -> withoutArguments(each).stream())
                .toList();
        if (calls.stream().anyMatch(CompiledExpression::usesRandomness)) {
            throw refusal(name, "its query uses a random function. Put that in a DEFAULT of the target instead");
        }
        Select bound = bind(select, name, currentDatabase);
        return new MaterializedView(
                name,
                sourceOf(bound),
                target == null ? name : target.inDatabase(currentDatabase),
                bound,
                calls.stream().anyMatch(CompiledExpression::usesClock));
    }

    boolean hasOwnEngine() {
        return target.equals(name);
    }

    static ShardgateException refusal(TableName view, String reason) {
        return ErrorCode.NOT_IMPLEMENTED.exception(
                "The materialized view " + view + " could not be kept exact: " + reason);
    }

    /** Qualifies the query's source table with its database, because later sessions have other databases. */
    private static Select bind(Select select, TableName view, String database) {
        Select.From from;
        if (select.from() instanceof Select.FromTable table) {
            from = new Select.FromTable(table.name().inDatabase(database), table.alias(), table.isFinal());
        } else if (select.from() instanceof Select.FromSubquery inner) {
            from = new Select.FromSubquery(bind(inner.select(), view, database), inner.alias());
        } else {
            throw refusal(
                    view,
                    "it must select from one table, without JOIN or UNION, since other rows than the"
                            + " inserted ones may differ on another replica or in a retry");
        }
        return new Select(
                select.with(),
                select.distinct(),
                select.items(),
                from,
                select.where(),
                select.groupBy(),
                select.having(),
                select.orderBy(),
                select.limitBy(),
                select.limit(),
                select.offset());
    }

    private static TableName sourceOf(Select select) {
        return select.from() instanceof Select.FromSubquery inner
                ? sourceOf(inner.select())
                : ((Select.FromTable) requireNonNull(select.from())).name();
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
