package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** Rows that are still queued when their tables are dropped. */
@Tag("slow")
class DroppedTableTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void queueRowsByAnotherKey() {
        gateway = cluster.gateway();
        gateway.run("""
            CREATE TABLE events_local (id UInt64) ENGINE = MergeTree ORDER BY id;
            CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id + 1);
            SYSTEM STOP DISTRIBUTED SENDS;
            """ + IdTable.insert("events", 0, 6));
    }

    @AfterEach
    void startSends() {
        gateway.run("SYSTEM START DISTRIBUTED SENDS");
    }

    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "ReplicatedMergeTree"})
    void areParkedAndReachANewTableOfThatNameOnlyByAReplay(String engine) {
        gateway.run("DROP TABLE events; DROP TABLE events_local");
        IdTable.create(gateway, engine + " ORDER BY id");
        startSends();

        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("dropped since");
        assertThat(gateway.count("events")).isZero();

        assertThat(gateway.call("POST", "/api/v1/parked/replay").statusCode()).isEqualTo(200);
        IdTable.assertStoredOnce(cluster, 6);
        IdTable.awaitDrained(gateway);
    }

    @Test
    void areParkedAlsoIfTheirTableIsReplaced() {
        gateway.run("CREATE OR REPLACE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id");
        startSends();

        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("dropped since");

        gateway.call("POST", "/api/v1/parked/replay");
        IdTable.awaitDrained(gateway);
        assertThat(gateway.count("events")).isEqualTo(6);
    }

    @Test
    void stayParkedWithTheReasonIfTheNewTableDoesNotTakeThem() {
        gateway.run("DROP TABLE events; DROP TABLE events_local");
        gateway.run("""
            CREATE TABLE events_local (name String) ENGINE = ReplicatedMergeTree ORDER BY name;
            CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, length(name))""");
        gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events");

        gateway.call("POST", "/api/v1/parked/replay");

        assertThat(gateway.count("events_local")).isZero();
        List<JsonNode> parked = gateway.get("/api/v1/parked")
                .valueStream()
                .filter(piece -> piece.path("database").asString().equals(cluster.database()))
                .toList();
        assertThat(parked)
                .hasSize(3)
                .allMatch(piece -> piece.path("reason").asString().contains("does not take them"));
        parked.forEach(piece ->
                gateway.call("DELETE", "/api/v1/parked/" + piece.path("id").asString()));
    }

    @ParameterizedTest
    @CsvSource({"DETACH, ATTACH, detached_tables", "DROP, UNDROP, dropped_tables"})
    void areParkedUntilTheirTableIsBack(String remove, String restore, String list) {
        gateway.inForeground().run(IdTable.insert("events", 6, 12));
        gateway.run(remove + " TABLE events_local");
        startSends();
        assertThat(gateway.refusalOf("SYSTEM FLUSH DISTRIBUTED events")).hasMessageContaining("parked");
        assertThat(gateway.run("SELECT table, length(toString(uuid)) FROM system." + list + " WHERE database = '{db}'"))
                .isEqualTo("events_local\t36");

        cluster.node(1, 1).run(restore + " TABLE events_local");

        IdTable.awaitDrained(gateway);
        assertThat(gateway.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("12\t12");
    }

    @Test
    void stillReachTheirLocalTableAfterItIsTruncated() {
        gateway.run("DROP TABLE events; TRUNCATE TABLE events_local; SYSTEM FLUSH DISTRIBUTED events");

        assertThat(IdTable.idsAt(cluster.node(1, 1))).containsExactly(2L, 5L);
    }
}
