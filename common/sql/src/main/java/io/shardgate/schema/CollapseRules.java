package io.shardgate.schema;

import io.shardgate.collapse.AggregatedColumn;
import io.shardgate.collapse.AggregatingRule;
import io.shardgate.collapse.CollapseRule;
import io.shardgate.collapse.CollapsingRule;
import io.shardgate.collapse.ReplacingRule;
import io.shardgate.collapse.SummingRule;
import io.shardgate.collapse.VersionedCollapsingRule;
import io.shardgate.schema.column.TableColumns;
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
        List<AggregatedColumn> aggregated = List.of();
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
}
