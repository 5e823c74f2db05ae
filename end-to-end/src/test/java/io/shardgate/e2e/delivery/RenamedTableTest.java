package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Inserts that meet a rename or an exchange. */
@Tag("slow")
class RenamedTableTest {
    private static final String BOTH = "(SELECT id, v FROM events_local UNION ALL SELECT id, v FROM spare)";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void rowsThatArriveDuringExchangesAreStoredOnceInTheRightColumnsAndReachTheView() {
        Producer gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt64, v UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE spare (v UInt64, id UInt64) ENGINE = ReplicatedMergeTree ORDER BY v;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id);
                CREATE MATERIALIZED VIEW copy ENGINE = ReplicatedMergeTree ORDER BY id AS SELECT events_local.id AS id FROM events_local""");

        CompletableFuture<String> exchanges = CompletableFuture.supplyAsync(
                () -> cluster.node(2, 1).run("EXCHANGE TABLES events_local AND spare;".repeat(3)));
        long rows = 0;
        do {
            gateway.run("INSERT INTO events VALUES (%d, %d)".formatted(rows, rows + 1000));
            rows++;
        } while (!exchanges.isDone());
        exchanges.join();
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");

        assertThat(gateway.run("SELECT count(), uniqExact(id), countIf(v = id + 1000) FROM " + BOTH))
                .isEqualTo("%d\t%1$d\t%1$d".formatted(rows));
        assertThat(gateway.count("copy")).isEqualTo(rows);
    }

    @Test
    void rowsOfAnEarlierSchemaReachEveryReplicaOfTheirTableAndItsView() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway, "MergeTree ORDER BY id");
        gateway.run("""
                CREATE TABLE spare (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE sums AS events_local;
                CREATE TABLE spare_sums AS spare;
                CREATE MATERIALIZED VIEW copy TO sums AS SELECT events_local.id AS id FROM events_local;
                SYSTEM STOP DISTRIBUTED SENDS events;""" + IdTable.insert("events", 0, 6));
        assertThat(gateway.refusalOf("RENAME TABLE events_local TO old")).hasMessageContaining("sends are stopped");

        // Without the drain, the queued rows are like those of a gateway that has not heard of the change.
        changeWithoutDrain("EXCHANGE TABLES events_local AND spare, sums AND spare_sums");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events; SYSTEM FLUSH DISTRIBUTED events");
        assertThat(gateway.count("spare_sums")).isEqualTo(6);
        assertThat(gateway.count("events")).isZero();

        gateway.run("EXCHANGE TABLES events_local AND spare, sums AND spare_sums");
        IdTable.assertStoredOnce(cluster, 6);
    }

    @Test
    void aRetryWithATokenIsKnownAfterItsTableIsSwappedOutAndDropped() {
        Producer gateway = cluster.gateway();
        IdTable.createDeduplicating(gateway);
        gateway.withToken("first").run(IdTable.insert("events", 0, 6));
        gateway.run("""
                CREATE TABLE spare (id UInt64) ENGINE = ReplicatedMergeTree PARTITION BY id % 2 ORDER BY id;
                SYSTEM FLUSH DISTRIBUTED events;
                EXCHANGE TABLES events_local AND spare;
                DROP TABLE spare""");

        gateway.inForeground().withToken("first").run(IdTable.insert("events", 0, 6));
        assertThat(gateway.count("events")).isZero();
    }

    @Test
    void aPopulatedViewIsNotFilledAgainFromATableThatTakesItsSourcesName() {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.create(gateway);
        String view = "CREATE MATERIALIZED VIEW IF NOT EXISTS copy ENGINE = ReplicatedMergeTree ORDER BY id POPULATE"
                + " AS SELECT id FROM events_local;";
        gateway.run("CREATE TABLE spare AS events_local;" + IdTable.insert("events", 0, 6));
        gateway.run("EXCHANGE TABLES events_local AND spare;" + IdTable.insert("events", 6, 9));

        gateway.run(view + "EXCHANGE TABLES events_local AND spare;" + view);

        assertThat(gateway.run("SELECT count(), min(id) FROM copy")).isEqualTo("3\t6");
    }

    @Test
    void aRenamedDatabaseKeepsWorkingAndItsViewKeepsItsTarget() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run(
                "CREATE TABLE sums AS events_local; CREATE MATERIALIZED VIEW copy TO sums AS SELECT id FROM events_local;"
                        + IdTable.insert("events", 0, 3));

        gateway.run("RENAME DATABASE {db} TO {db}_2;" + IdTable.insert("{db}_2.events", 3, 6)
                + "; RENAME DATABASE {db}_2 TO {db}");

        IdTable.assertStoredOnce(cluster, 6);
        assertThat(gateway.count("sums")).isEqualTo(6);
        assertThat(gateway.refusalOf("DROP TABLE sums").code()).isEqualTo(ErrorCode.HAVE_DEPENDENT_OBJECTS);
        gateway.run("DROP TABLE sums SETTINGS check_table_dependencies = 0");
    }

    private void changeWithoutDrain(String sql) {
        cluster.local()
                .gateway()
                .bean(DdlExecutor.class)
                .apply(schema -> SchemaChange.apply(
                        schema,
                        (Statement.Ddl) SqlParser.statement(sql),
                        cluster.database(),
                        SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES));
    }
}
