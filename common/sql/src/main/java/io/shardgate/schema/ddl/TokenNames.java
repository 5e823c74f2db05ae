package io.shardgate.schema.ddl;

import static java.util.stream.Collectors.groupingBy;

import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.sql.ast.TableName;
import java.util.List;
import java.util.Map;

/** Keeps apart the {@linkplain TableDefinition#nameInTokens names in tokens} of tables that write to one local table. */
final class TokenNames {
    private TokenNames() {}

    /**
     * Lets two tables that write to the same local table go by their present names, if one has or had the other's first
     * name. Two views would otherwise make equal tokens, and the rows of one would be dropped. And the retry of an
     * insert into a Distributed table comes under the same name, even if that has passed to another.
     */
    static void separate(Map<TableName, Table> tables) {
        if (tables.values().stream().noneMatch(TokenNames::isRenamed)) {
            return;
        }
        for (List<Table> writers : tables.values().stream()
                .collect(groupingBy(table -> storageNameOf(table, tables)))
                .values()) {
            writers.stream()
                    .filter(TokenNames::isRenamed)
                    .filter(table -> writers.stream().anyMatch(other -> clash(table, other) || clash(other, table)))
                    .forEach(table -> tables.put(table.name(), withPresentName(table.definition())));
        }
    }

    private static Table withPresentName(TableDefinition definition) {
        return Table.of(definition.withHistory(definition.history().withFirstName(null)));
    }

    private static boolean clash(Table one, Table other) {
        TableName name = one.definition().nameInTokens();
        return !one.name().equals(other.name())
                && (name.equals(other.name()) || name.equals(other.definition().nameInTokens()));
    }

    private static boolean isRenamed(Table table) {
        return table.definition().history().firstName() != null;
    }

    private static TableName storageNameOf(Table table, Map<TableName, Table> tables) {
        TableName name = table instanceof ViewWithTarget view ? view.target() : table.name();
        return tables.get(name) instanceof DistributedTable distributed ? distributed.localTable() : name;
    }
}
