package io.shardgate.query.planner;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.query.context.QueryContext;
import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The setting {@code additional_table_filters}, with which Grafana sends a dashboard's ad hoc filters. */
record TableFilters(String database, List<Filter> filters) {
    /** @param table a table's name, with or without its database, or its alias in the query */
    record Filter(String table, Expression condition) {}

    static TableFilters of(QueryContext context) {
        List<Filter> filters = new ArrayList<>();
        if (context.settings().isExplicit(SelectSettings.ADDITIONAL_TABLE_FILTERS)) {
            try {
                List<String> texts = keysAndValues(context.settings().get(SelectSettings.ADDITIONAL_TABLE_FILTERS));
                for (int i = 0; i < texts.size(); i += 2) {
                    filters.add(new Filter(texts.get(i), SqlParser.expression(texts.get(i + 1))));
                }
            } catch (ShardgateException failure) {
                throw failure.withMessage("In the setting additional_table_filters: " + failure.message());
            }
        }
        return new TableFilters(context.database(), filters);
    }

    /** As in ClickHouse, only the first filter that names the table applies. */
    Optional<Expression> conditionOf(TableName table, String alias) {
        return filters.stream()
                .filter(filter -> filter.table().equals(table.database() + "." + table.table())
                        || (filter.table().equals(table.table())
                                && table.database().equals(database))
                        || (filter.table().equals(alias) && !alias.isEmpty()))
                .map(Filter::condition)
                .findFirst();
    }

    private static List<String> keysAndValues(String map) {
        if (SqlParser.expression(map) instanceof Call call
                && call.function().equals("map")
                && call.arguments().size() % 2 == 0
                && call.arguments().stream().allMatch(StringLiteral.class::isInstance)) {
            return call.arguments().stream()
                    .map(text -> ((StringLiteral) text).value())
                    .toList();
        }
        throw ErrorCode.BAD_ARGUMENTS.exception("Write a map of strings, such as {'events': 'id > 5'}");
    }
}
