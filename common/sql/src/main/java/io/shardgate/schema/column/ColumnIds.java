package io.shardgate.schema.column;

import static java.util.Objects.requireNonNull;

import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The stable IDs of one table's columns, like Iceberg's field IDs. Parts and pieces refer to a column by its ID, so they
 * stay valid whatever the column is called later.
 *
 * <ul>
 *   <li>IDs count up from 1 in the order in which the columns were created. The columns of one statement are numbered
 *       in the order of their positions. An ID is never reused.
 *   <li>Each ID keeps the name that its column was created with. That name seeds the column's hashes, and identifies the
 *       column in parts and pieces that have no IDs, like Iceberg's name mapping.
 *   <li>IDs belong to one table. A Distributed table, a view, a copy made with {@code AS} and a table that is created
 *       again each have their own. TRUNCATE keeps them.
 * </ul>
 *
 * @param byName the ID of each column that the table has now, by its current name
 * @param originalNames the original name for every ID that the table has ever used, at the index {@code id - 1}
 */
public record ColumnIds(Map<String, Integer> byName, List<String> originalNames) {
    /**
     * Numbers the columns of a table that is new, or that was stored without IDs. For the latter this gives the IDs that
     * {@link #withNewColumns} would have assigned statement by statement, because ADD COLUMN never reorders the existing
     * columns. So all members agree on the IDs, even after an older release has stored the schema without them.
     *
     * @param addedAt the schema version that added each column which the table was not created with
     */
    public static ColumnIds assign(List<ColumnDefinition> columns, Map<String, Long> addedAt) {
        return new ColumnIds(Map.of(), List.of())
                .withNewColumns(columns.stream()
                        .sorted(Comparator.comparingLong(column -> addedAt.getOrDefault(column.name(), 0L)))
                        .toList());
    }

    /**
     * Rebuilds the IDs from what the schema stores.
     *
     * @param ids the ID of each of the columns
     * @param retiredNames as {@link #retiredNames()} gave them
     */
    public static ColumnIds restore(
            List<ColumnDefinition> columns, List<Integer> ids, Map<Integer, String> retiredNames) {
        Map<String, Integer> byName = new HashMap<>();
        Map<Integer, String> names = new TreeMap<>(retiredNames);
        for (int i = 0; i < columns.size(); i++) {
            byName.put(columns.get(i).name(), ids.get(i));
            names.putIfAbsent(ids.get(i), columns.get(i).name());
        }
        return new ColumnIds(byName, List.copyOf(names.values()));
    }

    /** The original names that their columns no longer have, by ID. The schema need not store the others. */
    public Map<Integer, String> retiredNames() {
        Map<Integer, String> retired = new TreeMap<>();
        for (int id = 1; id <= originalNames.size(); id++) {
            String name = originalNames.get(id - 1);
            if (byName.getOrDefault(name, Field.NO_ID) != id) {
                retired.put(id, name);
            }
        }
        return retired;
    }

    /** Gives the next IDs to those of the columns that have none yet. */
    public ColumnIds withNewColumns(List<ColumnDefinition> columns) {
        Map<String, Integer> ids = new HashMap<>(byName);
        List<String> names = new ArrayList<>(originalNames);
        for (ColumnDefinition column : columns) {
            if (ids.putIfAbsent(column.name(), names.size() + 1) == null) {
                names.add(column.name());
            }
        }
        return new ColumnIds(ids, names);
    }

    public int idOf(String column) {
        return requireNonNull(byName.get(column), "A column has no ID");
    }

    Field fieldOf(ColumnDefinition column) {
        int id = idOf(column.name());
        return new Field(column.name(), column.type(), id, originalNames.get(id - 1));
    }
}
