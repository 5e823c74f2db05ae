package io.shardgate.schema;

import io.shardgate.collapse.AggregatedColumn;
import io.shardgate.collapse.AggregatingRule;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.collapse.CollapsingRule;
import io.shardgate.collapse.ReplacingRule;
import io.shardgate.collapse.SummingRule;
import io.shardgate.collapse.VersionedCollapsingRule;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.aggregate.SimpleAggregates;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.schema.engine.TableEngine;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Builds the {@link CollapseRule} of a table's engine, and checks the columns that it works on. */
final class CollapseRules {
    private CollapseRules() {}

    /** @param keyColumns the columns that ORDER BY and PARTITION BY use */
    static CollapseRule of(TableDefinition table, TableEngine engine, TableColumns columns, Set<String> keyColumns) {
        List<Field> named = new ArrayList<>();
        for (String name : engine.columns()) {
            boolean isMap = engine.family() == TableEngine.Family.SUMMING
                    && name.endsWith("Map")
                    && columns.nestedArrays().byPrefix().containsKey(name);
            if (columns.positionOf(name) >= 0) {
                named.add(columns.fields().get(columns.positionOf(name)));
            } else if (!isMap) {
                throw TableColumns.noSuchColumn(name, table.name());
            }
        }
        List<Expression> sortKey = engine.sortKey(table.storage());
        List<AggregatedColumn> aggregated = new ArrayList<>();
        for (ColumnDefinition column : table.columns()) {
            if (column.isStored()
                    && (!column.simpleAggregate().isEmpty() || column.type() instanceof AggregateFunctionType)) {
                sortKey.forEach(element -> checkKeepsKey(column, element, engine, columns));
                aggregated.add(aggregated(column));
            }
        }
        return switch (engine.family()) {
            case PLAIN, UNSORTED, NULL -> CollapseRule.NONE;
            case REPLACING ->
                new ReplacingRule(named.isEmpty() ? null : named.get(0), named.size() < 2 ? null : named.get(1));
            case SUMMING -> new SummingRule(columns.fields(), engine.columns(), keyColumns, aggregated);
            case AGGREGATING -> new AggregatingRule(aggregated);
            case COLLAPSING -> new CollapsingRule(named.get(0));
            case VERSIONED_COLLAPSING -> new VersionedCollapsingRule(named.get(0), named.get(1));
        };
    }

    private static AggregatedColumn aggregated(ColumnDefinition column) {
        String name = column.type() instanceof AggregateFunctionType states
                        && column.simpleAggregate().isEmpty()
                ? states.function()
                : column.simpleAggregate();
        AggregateFunction function = column.simpleAggregate().isEmpty()
                ? AggregateFunctions.mergingIntoState((AggregateFunctionType) column.type())
                : SimpleAggregates.resolve(name, column.type());
        return new AggregatedColumn(
                column.name(),
                (values, offsets) -> function.aggregateRuns(List.of(values), offsets),
                name.startsWith("anyLast"));
    }

    /**
     * Refuses a sort key that aggregating the column could change, since a part would then be out of order. A function
     * of the column alone is safe if the aggregate picks one of the key's own values.
     */
    private static void checkKeepsKey(
            ColumnDefinition column, Expression key, TableEngine engine, TableColumns columns) {
        CompiledExpression element = CompiledExpression.compile(key, columns.fields());
        boolean isSafe = engine.family() != TableEngine.Family.AGGREGATING
                || (element.inputs().size() == 1 && column.simpleAggregate().matches("min|max|any.*"));
        if (element.inputs().contains(column.name()) && (element.isColumn() || !isSafe)) {
            throw ErrorCode.DATA_TYPE_CANNOT_BE_USED_IN_KEY.exception(
                    "ORDER BY cannot have " + SqlPrinter.print(key) + ", since " + column.name() + " has the type "
                            + column.declaredType() + ", which merges aggregate");
        }
    }
}
