package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.query.context.QueryContext;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Select;
import java.util.List;
import java.util.stream.Stream;

/**
 * The entry point of planning: plans a SELECT and the subqueries in it. It limits their number and depth, because a
 * subquery that WITH names is planned again for each use, so a short query could expand exponentially.
 */
public final class QueryPlanner {
    private static final int MAX_SELECTS = 5000;
    private static final int MAX_DEPTH = 64;

    private final TableFilters filters;
    private int selects;

    private QueryPlanner(TableFilters filters) {
        this.filters = filters;
    }

    public static QueryPlan plan(Select select, QueryContext context) {
        return new QueryPlanner(TableFilters.of(context)).plan(select, context, List.of(), 0);
    }

    /** @param inherited the WITH items of the queries around this one, the innermost first */
    private QueryPlan plan(Select select, QueryContext context, List<Aliased> inherited, int depth) {
        if (++selects > MAX_SELECTS) {
            throw ErrorCode.TOO_BIG_AST.exception(
                    "With its aliases and views written out, the query has more than " + MAX_SELECTS + " subqueries");
        }
        if (depth > MAX_DEPTH) {
            throw ErrorCode.TOO_DEEP_AST.exception(
                    "With its aliases and views written out, the query's subqueries nest deeper than " + MAX_DEPTH);
        }
        List<Aliased> visible =
                Stream.concat(select.with().stream(), inherited.stream()).toList();
        return new SelectPlanner(
                        select,
                        context,
                        filters,
                        inherited,
                        nested -> plan(nested, context, visible, depth + 1),
                        view -> plan(view, context.forView(), List.of(), depth + 1))
                .plan();
    }
}
