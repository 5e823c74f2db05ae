package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class ReplicationTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void takesSixteenQuorumWritersAndRefusesThemWithAReplicaDown() {
        Producer node = cluster.node(1, 1).with("insert_quorum", 2);
        IdTable.create(node);

        Concurrently.run(16, id -> node.run(IdTable.insert("events_local", id, id + 1)));
        assertThat(cluster.node(1, 2).number("SELECT sum(rows) FROM system.parts WHERE database = '{db}' AND active"))
                .isEqualTo(16);

        cluster.local().node(1, 2).close();
        assertThat(Concurrently.run(
                        16,
                        id -> node.refusalOf(IdTable.insert("events_local", 100, 101))
                                .code()))
                .containsOnly(ErrorCode.TOO_FEW_LIVE_REPLICAS);
        assertThat(node.count("events_local")).isEqualTo(16);
    }

    @Test
    void fillsAnEmptyReplicaAtAnotherAddressAfterTheLogWasTrimmed() throws IOException {
        Producer gateway = cluster.gateway();
        IdTable.createDeduplicating(gateway);
        for (int from = 0; from < 750; from += 3) {
            gateway.inForeground().run(IdTable.insert("events", from, from + 3));
        }
        await().until(() ->
                cluster.local().zooKeeper().server().getZKDatabase().getNode("/shardgate/my_cluster/shards/2/log/0")
                        == null);
        cluster.stopShard(2);
        gateway.run(IdTable.insert("events", 750, 753));

        DurableFiles.deleteTree(cluster.local().node(2, 1).folder());
        cluster.startShard(2);

        IdTable.awaitDrained(gateway);
        gateway.run("SYSTEM SYNC REPLICA events_local");
        gateway.inForeground().run(IdTable.insert("events", 0, 3));
        IdTable.assertStoredOnce(cluster, 753);
    }

    @Test
    void isReadyOnlyOnceItHasFetchedWhatItMissed() {
        Producer behind = cluster.node(2, 1);
        IdTable.create(behind);
        cluster.local().node(2, 1).close();
        cluster.node(2, 2).run("INSERT INTO events_local VALUES (1)");
        cluster.local().node(2, 2).close();

        cluster.local().node(2, 1).start();
        await().until(() -> behind.get("/actuator/health").toString().contains("lacks 1 parts"));
        assertThat(behind.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(503);
        assertThat(behind.call("GET", "/actuator/health/liveness").statusCode()).isEqualTo(200);

        cluster.local().node(2, 2).start();
        await().until(() -> behind.call("GET", "/actuator/health/readiness").statusCode() == 200);
        assertThat(behind.number("SELECT queue_size FROM system.replicas WHERE database = '{db}'"))
                .isZero();
    }

    @Test
    void setsAsideAPartThatFailsItsChecksumAndFetchesItAgain() throws IOException {
        Producer node = cluster.node(3, 2);
        IdTable.create(node);
        node.with("insert_quorum", 2).run(IdTable.insert("events_local", 0, 100));
        Path part = pathsAt(node).get(0);
        byte[] bytes = Files.readAllBytes(part);
        byte[] damaged = bytes.clone();
        damaged[20] ^= 1;

        Files.write(part, damaged);

        assertThat(node.number("SELECT sum(id) FROM events_local")).isEqualTo(4950);
        assertThat(part).hasBinaryContent(bytes);
        assertThat(cluster.local()
                        .node(3, 2)
                        .folder()
                        .resolve("damaged")
                        .resolve(part.getParent().getFileName() + "_0")
                        .resolve(part.getFileName()))
                .hasBinaryContent(damaged);
    }

    @Test
    void givesUpThePartsThatOnlyADroppedReplicaHeldSoThatTheyCanBeLoadedAgain() {
        Producer survivor = cluster.node(3, 1);
        IdTable.createDeduplicating(survivor);
        survivor.with("insert_quorum", 2)
                .run("INSERT INTO events_local VALUES (1); INSERT INTO events_local VALUES (2)");
        cluster.local().node(3, 1).close();
        cluster.node(3, 2).run("OPTIMIZE TABLE events_local; INSERT INTO events_local VALUES (3)");
        assertThat(cluster.gateway().refusalOf("SYSTEM DROP REPLICA 's3r2'"))
                .as("it is alive")
                .isNotNull();
        cluster.local().node(3, 2).close();
        cluster.local().node(3, 1).start();
        assertThat(survivor.refusalOf("SELECT * FROM events_local").code()).isEqualTo(ErrorCode.ALL_REPLICAS_ARE_STALE);
        assertThat(IdTable.idsAt(survivor.with("fallback_to_stale_replicas_for_distributed_queries", 1)))
                .containsExactly(1L, 2L);
        cluster.awaitWhole();

        cluster.gateway().run("SYSTEM DROP REPLICA 's3r2'");

        assertThat(IdTable.idsAt(survivor))
                .as("the lost merge's inputs are back")
                .containsExactly(1L, 2L);
        survivor.run("INSERT INTO events_local VALUES (2); INSERT INTO events_local VALUES (3)");
        assertThat(IdTable.idsAt(survivor)).containsExactly(1L, 2L, 3L);
    }

    @Test
    void mergesInTheBackgroundAndDeletesDeadFilesOnBothReplicas() {
        Producer node = cluster.node(1, 1);
        IdTable.create(node);
        for (int id = 0; id < 40; id++) {
            node.run(IdTable.insert("events_local", id, id + 1));
        }

        for (Producer replica : List.of(node, cluster.node(1, 2))) {
            await().untilAsserted(() -> {
                List<Path> active = pathsAt(replica);
                assertThat(active).hasSizeBetween(1, 15);
                assertThat(DurableFiles.list(active.get(0).getParent())).containsExactlyInAnyOrderElementsOf(active);
            });
            assertThat(IdTable.idsAt(replica)).hasSize(40).doesNotHaveDuplicates();
        }
        assertThat(node.number("SELECT max(level) FROM system.parts WHERE database = '{db}'"))
                .isPositive();

        Path folder = pathsAt(node).get(0).getParent();
        node.run("DROP TABLE events_local SYNC");
        await().until(() -> !Files.exists(folder));
    }

    private static List<Path> pathsAt(Producer node) {
        return node.run("SELECT path FROM system.parts WHERE database = '{db}' AND active FORMAT TSVRaw")
                .lines()
                .map(Path::of)
                .toList();
    }

    @Test
    void refusesAQuorumThatNoShardCouldEverGiveBeforeQueueingIt() {
        IdTable.create(cluster.gateway());

        for (ShardgateException refusal : List.of(
                cluster.gateway().with("insert_quorum", 3).refusalOf("INSERT INTO events VALUES (1)"),
                cluster.node(1, 1).with("insert_quorum", 3).refusalOf("INSERT INTO events_local VALUES (1)"))) {
            assertThat(refusal.kind()).isEqualTo(ErrorKind.INVALID);
            assertThat(refusal).hasMessageContaining("has only 2");
        }
    }

    @Test
    void registersAgainIfItWasDroppedWhileOutOfTouch() {
        ClusterMembership gateway = cluster.local().gateway().bean(ClusterMembership.class);

        gateway.unregister(gateway.topology().replicasOf(2).get(1));

        await().until(() -> gateway.topology().replicasOf(2).size() == 2);
    }
}
