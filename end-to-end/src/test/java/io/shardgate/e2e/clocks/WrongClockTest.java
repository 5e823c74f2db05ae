package io.shardgate.e2e.clocks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.e2e.fixture.FastClock;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.PrometheusScrape;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.store.NodeStores;
import io.shardgate.protocol.AppliedSequences;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One replica of a shard gets a wrong clock, beside a real ZooKeeper. */
@Tag("slow")
class WrongClockTest {
    @TempDir
    Path root;

    private final FastClock wrong = new FastClock();
    private LocalCluster cluster;
    private ClusterMember victim;
    private Producer gateway;

    @BeforeEach
    void start() throws IOException {
        cluster = new LocalCluster(root, new LocalCluster.Shape(1, 2), 0, Map.of());
        cluster.start(member -> {
            if (member.name().equals("s1r1")) {
                member.with(ClusterClock.WallClock.class, wrong::instant);
            }
        });
        victim = cluster.node(1, 1);
        gateway = Producer.of(cluster.gateway(), "default").inForeground();
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aReplicaWhoseClockJumpsOrStartsWrongExpiresNothingAndSaysSo() {
        IdTable.createDeduplicating(gateway);
        Producer node = Producer.of(victim, "default");
        gateway.run(IdTable.insert("events", 0, 1));

        wrong.advance(Duration.ofDays(100));
        node.run(IdTable.insert("events_local", 1, 2));
        victim.close();
        victim.start();
        node.run(IdTable.insert("events_local", 2, 3));

        gateway.run(IdTable.insert("events", 0, 1));
        assertThat(IdTable.idsAt(node)).containsExactly(0L, 1L, 2L);
        assertThat(node.number("SELECT toUnixTimestamp(now())"))
                .isLessThan(Instant.now().plus(Duration.ofDays(1)).getEpochSecond());
        assertThat(node.get("/actuator/health").at("/components/clock").toString())
                .contains("DEGRADED", "This machine's clock is", "ahead of the cluster's time");
        assertThat(PrometheusScrape.of(node).sum("shardgate_clock_skew_seconds"))
                .isGreaterThan((double) Duration.ofDays(99).toSeconds());
    }

    @Test
    void aProcessThatDisagreesWithZooKeeperWaitsForAThirdClock() {
        cluster.members().forEach(ClusterMember::close);
        wrong.advance(Duration.ofDays(8));
        victim.launch();
        Producer node = Producer.of(victim, "default");
        await().until(() -> node.get("/actuator/health").toString().contains("clocks do not agree"));

        cluster.node(1, 2).with(ClusterClock.WallClock.class, wrong::instant).launch();

        await().until(() -> node.get("/actuator/health").toString().contains("The clock of ZooKeeper's leader is"));
        assertThat(node.number("SELECT toUnixTimestamp(now())"))
                .isGreaterThan(Instant.now().plus(Duration.ofDays(7)).getEpochSecond());
    }

    /** With nobody to ask, the node has to date its commits by its own clock. */
    @Test
    void aLogThatIsDatedAheadKeepsItsIdsAndMarksAndIsStillMerged() throws IOException {
        IdTable.create(gateway, "MergeTree ORDER BY id");
        gateway.withToken("first").run(IdTable.insert("events", 0, 1));
        UUID source = UUID.randomUUID();
        AppliedSequences applied = AppliedSequences.NONE.with(1, 2);
        victim.bean(NodeStores.class)
                .nonReplicated()
                .appendChanges(state -> List.of(new StateChange.SetAppliedSequences(source, applied)));
        victim.close();
        cluster.zooKeeper().stop();
        wrong.advance(Duration.ofDays(100));
        victim.launch();
        Producer node = Producer.of(victim, "default");
        for (int id = 1; id < 12; id++) {
            node.withToken("row" + id).run(IdTable.insert("events_local", id, id + 1));
        }
        cluster.zooKeeper().start();
        await().until(() -> victim.bean(ClusterView.class).hasJoined());
        for (int id = 12; id < 24; id++) {
            node.run(IdTable.insert("events_local", id, id + 1));
        }

        await().ignoreExceptions()
                .until(() -> gateway.withToken("first")
                                .send(IdTable.insert("events", 0, 1))
                                .statusCode()
                        == 200);
        assertThat(node.count("events_local")).isEqualTo(24);
        assertThat(node.get("/actuator/health").toString())
                .contains("A wrong clock has dated the log of the local tables");
        boolean isKept = victim.bean(NodeStores.class)
                .nonReplicated()
                .stateMachine()
                .read(state -> state.appliedSequences(source).contains(1));
        assertThat(isKept).as("the mark is kept").isTrue();
        await().until(() -> node.number("SELECT count() FROM system.parts WHERE active") < 6);
    }
}
