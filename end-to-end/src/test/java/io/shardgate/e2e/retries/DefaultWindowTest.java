package io.shardgate.e2e.retries;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.e2e.fixture.FastClock;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.io.DataFolder;
import io.shardgate.io.DurableFiles;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.NodeStores;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These move the clock by hours and lose disks, so each has a small cluster of its own. */
@Tag("slow")
class DefaultWindowTest {
    @TempDir
    Path root;

    private final FastClock clock = new FastClock();
    private LocalCluster cluster;
    private Producer gateway;
    private int tablesMade;

    @BeforeEach
    void start() throws IOException {
        cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of("shardgate.node.snapshot-entries", 2))
                .start(member -> member.with(Clock.class, clock));
        gateway = Producer.of(cluster.gateway(), "default").inForeground();
        IdTable.createDeduplicating(gateway);
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void keepsEveryIdForAnHourAndTheLastThousandForAWeek() {
        insertOneByOne(gateway, 0, 2500);
        passTime(Duration.ofMinutes(55));
        insertOneByOne(gateway, 0, 2500);
        assertThat(gateway.count("events")).isEqualTo(2500);
        assertThat(gateway.number("SELECT min(horizon_seconds) FROM system.deduplication"))
                .isGreaterThanOrEqualTo(3600);

        passTime(Duration.ofDays(6));
        awaitIds(1000);
        insertOneByOne(gateway, 1499, 2500);
        assertThat(gateway.run("SELECT id FROM events GROUP BY id HAVING count() > 1"))
                .isEqualTo("1499");

        passTime(Duration.ofDays(2));
        awaitIds(1);
    }

    @Test
    void keepsAnIdWhileTheFirstTryMayLieOnADeadGateway() {
        ClusterMember doomed =
                cluster.gateway("doomed").with(Clock.class, clock).start();
        Producer.of(doomed, "default").run("SYSTEM STOP DISTRIBUTED SENDS; INSERT INTO events VALUES (0)");
        doomed.close();

        insertOneByOne(gateway, 0, 1500);
        passTime(Duration.ofHours(5));
        await().until(() -> gateway.get("/actuator/health").toString().contains("doomed) is down"));

        awaitUpkeep();
        assertThat(blockIds()).isEqualTo(1500);

        doomed.start();
        gateway.run("SYSTEM START DISTRIBUTED SENDS");
        IdTable.awaitDrained(gateway);
        assertThat(gateway.count("events")).isEqualTo(1500);
        passTime(Duration.ofMinutes(1));
        awaitIds(1000);
    }

    @Test
    void stopsKeepingIdsForAGatewayThatIsGivenUp() {
        ClusterMember doomed =
                cluster.gateway("doomed").with(Clock.class, clock).start();
        String route =
                "/api/v1/cluster/gateways/" + doomed.bean(DataFolder.class).id();
        Producer.of(doomed, "default").run("SYSTEM STOP DISTRIBUTED SENDS; INSERT INTO events VALUES (0)");
        await().until(() -> cluster.gateway()
                .bean(ClusterView.class)
                .isAlive(doomed.bean(DataFolder.class).id()));
        assertThat(gateway.call("DELETE", route).statusCode()).isEqualTo(409);
        doomed.close();
        insertOneByOne(gateway, 0, 1500);

        await().until(() -> gateway.call("DELETE", route).statusCode() == 204);
        passTime(Duration.ofHours(2));

        awaitIds(1000);
        assertThat(gateway.call("DELETE", route).statusCode()).isEqualTo(404);
    }

    @Test
    void aNewReplicaGetsTheIdsFromItsPeer() {
        insertOneByOne(gateway, 0, 1500);
        awaitLogTrimmed();

        Producer second =
                Producer.of(cluster.node(1, 2).with(Clock.class, clock).start(), "default");
        await().ignoreExceptions()
                .until(() -> second.run("INSERT INTO events_local VALUES (5000); SYSTEM SYNC REPLICA events_local")
                        .isEmpty());
        cluster.node(1, 1).close();
        insertOneByOne(gateway, 0, 1500);

        assertThat(second.count("events_local")).isEqualTo(1501);
    }

    @Test
    void aReplicaThatHasLostItsIdsTakesNoRetryUntilTheyAreGivenUp() throws IOException {
        gateway.run("INSERT INTO events VALUES (1)");
        awaitLogTrimmed();
        cluster.node(1, 1).close();
        DurableFiles.deleteTree(cluster.node(1, 1).folder().resolve("block-ids"));
        Producer node = Producer.of(cluster.node(1, 1).start(), "default");

        await().until(() -> node.get("/actuator/health").toString().contains("lacks block IDs"));
        assertThat(node.call("GET", "/actuator/health/readiness").statusCode()).isEqualTo(503);
        assertThat(node.refusalOf("INSERT INTO events_local VALUES (2)"))
                .hasMessageContaining("SYSTEM RESTORE REPLICA");

        node.run(
                "SYSTEM RESTORE REPLICA events_local; INSERT INTO events_local VALUES (2); INSERT INTO events_local VALUES (2)");
        assertThat(IdTable.idsAt(node)).containsExactly(1L, 2L);
    }

    private static void insertOneByOne(Producer producer, int from, int to) {
        producer.with("max_insert_block_size", 1)
                .with("min_insert_block_size_rows", 1)
                .run(IdTable.insert("events", from, to));
    }

    /** Returns once the running gateway has reported at the new time. */
    private void passTime(Duration duration) {
        clock.advance(duration);
        long then = clock.millis();
        UUID id = cluster.gateway().bean(DataFolder.class).id();
        await().until(() -> cluster.gateway().bean(GatewayRegistry.class).all().stream()
                .anyMatch(report -> report.id().equals(id) && report.timeMillis() >= then));
    }

    /** Any change of the schema has the upkeep look at once. */
    private void awaitIds(long count) {
        await().until(() -> gateway.run("CREATE DATABASE d" + tablesMade++).isEmpty() && blockIds() == count);
    }

    /** All windows are trimmed in one entry, so one that must shrink shows when the upkeep has looked at the others. */
    private void awaitUpkeep() {
        gateway.run("CREATE TABLE small (id UInt8) ENGINE = ReplicatedMergeTree ORDER BY id;"
                + "INSERT INTO small VALUES (1); ALTER TABLE small MODIFY SETTING replicated_deduplication_window = 0");
        ReplicatedStateMachine stateMachine =
                cluster.node(1, 1).bean(NodeStores.class).replicated().stateMachine();
        await().until(() ->
                stateMachine.read(StoreState::windows).values().stream().anyMatch(window -> window.size() == 0));
    }

    private long blockIds() {
        return gateway.number("SELECT max(block_ids) FROM system.deduplication WHERE table = 'events_local'");
    }

    /** Until neither ZooKeeper nor the node's copy has the entries with the IDs so far. */
    private void awaitLogTrimmed() {
        long last = cluster.node(1, 1)
                        .bean(NodeStores.class)
                        .replicated()
                        .stateMachine()
                        .read(StoreState::position)
                - 1;
        gateway.run("CREATE TABLE filler (id UInt8) ENGINE = ReplicatedMergeTree ORDER BY id");
        await().until(() -> gateway.run("INSERT INTO filler VALUES (1)").isEmpty()
                && cluster.zooKeeper().server().getZKDatabase().getNode("/shardgate/my_cluster/shards/1/log/" + last)
                        == null);
    }
}
