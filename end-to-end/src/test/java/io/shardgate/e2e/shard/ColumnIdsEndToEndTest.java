package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.schema.Table;
import io.shardgate.schema.TableDefinition;
import io.shardgate.schema.TableHistory;
import io.shardgate.schema.column.ColumnIds;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No statement renames or drops a column yet, so this test edits the schema as such a statement would. */
class ColumnIdsEndToEndTest {
    private static final String ROW = "INSERT INTO events VALUES (1, 'x', 'a1', 'b1')";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void partsPiecesAndBlockIdsFollowTheirColumnsThroughAChangeOfTheSchemaAlone() {
        Producer gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt64, a String, b String) ENGINE = ReplicatedMergeTree ORDER BY id;
                ALTER TABLE events_local ADD COLUMN extra String AFTER id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, currentDatabase(), events_local, 0)""");
        gateway.inForeground().run(ROW);
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events; INSERT INTO events VALUES (2, 'x', 'a2', 'b2')");

        editColumns(Map.of("id", "id", "extra", "extra", "a", "b", "b", "a"));
        gateway.inForeground().run(ROW);
        assertThat(gateway.run("SELECT id, a, b FROM events")).isEqualTo("1\tb1\ta1");

        editColumns(Map.of("id", "id", "a", "a", "b", "b"));
        gateway.run("ALTER TABLE events_local ADD COLUMN extra String DEFAULT 'new'");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events; SYSTEM FLUSH DISTRIBUTED events");
        Producer node = cluster.node(1, 1);
        String query = "SELECT id, a, b, extra FROM events_local ORDER BY id";
        String expected = "1\tb1\ta1\tnew\n2\tb2\ta2\tnew";
        assertThat(node.run(query)).isEqualTo(expected);

        gateway.run("OPTIMIZE TABLE events_local FINAL");
        assertThat(node.run(query)).isEqualTo(expected);
    }

    /** Gives the columns of both tables new names, and drops those that get none. */
    private void editColumns(Map<String, String> newNames) {
        cluster.local().gateway().bean(DdlExecutor.class).apply(schema -> {
            Map<TableName, Table> tables = new HashMap<>(schema.tables());
            tables.replaceAll((name, table) ->
                    name.database().equals(cluster.database()) ? edited(table.definition(), newNames) : table);
            return schema.nextVersion().withTables(tables);
        });
    }

    private static Table edited(TableDefinition table, Map<String, String> newNames) {
        TableHistory history = table.history();
        List<ColumnDefinition> columns = new ArrayList<>();
        Map<String, Integer> ids = new HashMap<>();
        for (ColumnDefinition column : table.columns()) {
            String name = newNames.get(column.name());
            if (name != null) {
                columns.add(ColumnDefinition.of(new Field(name, column.type())));
                ids.put(name, history.columnIds().byName().get(column.name()));
            }
        }
        Map<String, Long> added = new HashMap<>(history.addedColumns());
        added.keySet().retainAll(ids.keySet());
        return Table.of(new TableDefinition(
                table.id(),
                table.name(),
                columns,
                table.elements(),
                table.storage(),
                table.comment(),
                new TableHistory(
                        history.createdAt(),
                        new ColumnIds(ids, history.columnIds().originalNames()),
                        added,
                        history.formerLimits(),
                        history.addedConstraints()),
                null));
    }
}
