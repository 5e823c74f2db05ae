package io.shardgate.gateway.backup;

import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.OrdinaryView;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;

/** Words the warnings about tables that refer to another database, since a backup holds only one. */
final class OutsideReferences {
    private OutsideReferences() {}

    static List<String> ofBackup(Schema schema, String database) {
        List<String> warnings = new ArrayList<>();
        for (Table table : schema.all(Table.class)) {
            boolean isInside = table.name().database().equals(database);
            for (TableName other : referencesOf(table)) {
                if (isInside && !other.database().equals(database)) {
                    warnings.add(table.name() + " refers to " + other + ", which is not in this backup");
                } else if (!isInside
                        && other.database().equals(database)
                        && table.definition().view() != null) {
                    warnings.add("The view " + table.name() + " refers to " + other + ", and is not in this backup");
                }
            }
        }
        return warnings;
    }

    /** @param schema the schema as it will be after the restore */
    static List<String> ofRestore(Schema schema, String database) {
        List<String> warnings = new ArrayList<>();
        for (Table table : schema.all(Table.class)) {
            if (table.name().database().equals(database)) {
                referencesOf(table).stream()
                        .filter(other -> !other.database().equals(database)
                                && !schema.tables().containsKey(other))
                        .forEach(other -> warnings.add(table.name() + " refers to " + other
                                + ", which does not exist. Restore or create that too"));
            }
            MaterializedView view = table.definition().view();
            if (view != null) {
                TableName source = schema.localNameOf(view.source());
                TableName target = schema.localNameOf(view.target());
                if (source.database().equals(database) != target.database().equals(database)) {
                    warnings.add("The view " + view.name() + " fills " + target + " from " + source
                            + ". Only one of the two is restored, so they may not agree");
                }
            }
        }
        return warnings;
    }

    private static List<TableName> referencesOf(Table table) {
        MaterializedView view = table.definition().view();
        List<TableName> references = view != null
                ? List.of(view.source(), view.target())
                : table instanceof DistributedTable distributed
                        ? List.of(distributed.localTable())
                        : table instanceof OrdinaryView ordinary ? ordinary.reads() : List.of();
        return references.stream()
                .filter(name -> !name.database().equals(Schema.SYSTEM_DATABASE))
                .distinct()
                .toList();
    }
}
