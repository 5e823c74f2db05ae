package io.shardgate.schema.alter;

import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.column.TableColumns;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.StorageDefinition;
import io.shardgate.sql.ast.TableElement;
import io.shardgate.sql.parser.SqlParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Rebuilds a table as it was before its later revisions, so that an earlier insert can be repeated. It is never stored. */
public final class FormerTables {
    private FormerTables() {}

    /** The table with the columns, the sort key and the constraints of that schema version, and any columns added next. */
    public static Table at(long version, Table table) {
        TableColumns columns = table.columns().statesSince(version).get(0);
        if (columns.equals(table.columns())) {
            return table;
        }
        TableDefinition present = table.definition();
        StorageDefinition storage = present.storage().withTtl(List.of());
        Map<Integer, Long> addedAt = new HashMap<>();
        present.history()
                .addedColumns()
                .forEach((name, since) -> addedAt.put(table.columns().ids().idOf(name), since));
        table.columns().history().formerColumns().forEach(former -> addedAt.put(former.id(), former.addedAt()));
        Map<String, Long> added = new TreeMap<>();
        columns.ids().byName().forEach((name, id) -> added.put(name, addedAt.getOrDefault(id, 0L)));
        added.values().removeIf(since -> since == 0);
        return Table.of(present.withDeclarations(
                        columns.definitions().stream()
                                .map(column -> column.withTtl(null))
                                .toList(),
                        constraintsAt(version, table, columns),
                        sortKeyAt(version, table)
                                .map(key -> storage.withOrderBy(key, storage.descending()))
                                .orElse(storage),
                        present.comment())
                .withHistory(present.history().withColumns(columns.ids(), added, columns.history())));
    }

    private static Optional<List<Expression>> sortKeyAt(long version, Table table) {
        return table.columns().history().revisions().stream()
                .filter(revision -> revision.until() > version)
                .flatMap(revision -> Stream.ofNullable(revision.sortKey()))
                .findFirst()
                .map(key -> key.stream().map(SqlParser::expression).toList());
    }

    private static List<TableElement> constraintsAt(long version, Table table, TableColumns former) {
        List<TableElement> constraints = new ArrayList<>(table.definition().elements());
        constraints.removeIf(element -> element.kind() != TableElement.Kind.CONSTRAINT
                || table.definition().history().addedConstraints().getOrDefault(element.name(), 0L) > version);
        Map<Integer, String> formerNames = new HashMap<>();
        former.ids().byName().forEach((name, id) -> formerNames.put(id, name));
        // Two columns may have swapped their names, so each goes by way of one that no column has.
        Set<String> names = new HashSet<>(table.columns().ids().byName().keySet());
        List<ColumnRename> back = new ArrayList<>();
        table.columns().ids().byName().forEach((name, id) -> {
            String then = formerNames.getOrDefault(id, name);
            if (!then.equals(name)) {
                String interim = "\0" + id;
                constraints.replaceAll(new ColumnRename(name, interim, names)::apply);
                back.add(new ColumnRename(interim, then, Set.of(interim)));
            }
        });
        back.forEach(rename -> constraints.replaceAll(rename::apply));
        return constraints;
    }
}
