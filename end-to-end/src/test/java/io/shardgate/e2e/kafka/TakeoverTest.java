package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.protocol.PieceOutcome;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A partition changes hands while a range is on some shards and not on others. */
@Tag("slow")
class TakeoverTest {
    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    private final CompletableFuture<Boolean> released = new CompletableFuture<>();
    private final CompletableFuture<List<PieceOutcome>> lateOutcome = new CompletableFuture<>();

    @AfterEach
    void release() {
        released.complete(true);
    }

    @Test
    void aConsumerDiesBetweenStoringAndCommittingAndComesBackWithAnotherPollSize() {
        Producer gateway = cluster.gateway();
        // The key is longer than the metadata of a commit may be.
        gateway.run("""
                CREATE TABLE events_local (id UInt64, time DateTime DEFAULT now()) ENGINE = ReplicatedMergeTree ORDER BY id
                    SETTINGS replicated_deduplication_window = 0;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local,
                    rand() + length('%s'))""".formatted("x".repeat(5000)));
        Topic topic = kafka.topic().create(1);
        topic.sendIds(0, 600);
        Reader dying = kafka.read(Map.of(), member -> stallShardTwo(member, cluster.local()));
        await().until(() -> gateway.number("SELECT uniqExact(_shard_num) FROM events") == 2);
        dying.stop();
        assertThat(topic.committed()).isZero();
        topic.sendIds(600, 1000);
        cluster.clock().advance(Duration.ofMinutes(1));

        Reader next = kafka.read(Map.of("spring.kafka.consumer.max-poll-records", 7));

        topic.awaitCommitted(1000);
        released.complete(true);
        assertThat(lateOutcome.join()).containsExactly(new PieceOutcome.AppliedBefore());
        assertThat(gateway.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("1000\t1000");
        assertThat(gateway.number("SELECT uniqExact(time) FROM events WHERE id < 600"))
                .isOne();
        assertThat(next.health()).contains("UP");
    }

    @Test
    void aRangeIsRepeatedUnderItsOwnWeights(@TempDir Path root) throws IOException {
        try (LocalCluster own = new LocalCluster(root, new LocalCluster.Shape(2, 1), 0, Map.of()).start()) {
            Producer gateway = Producer.of(own.gateway(), "default");
            IdTable.create(gateway);
            Topic topic = kafka.topic().create(1);
            topic.sendIds(0, 6);
            ClusterMember dying = own.gateway("dying");
            topic.into("events", Map.of()).forEach(dying::with);
            stallShardTwo(dying, own);
            dying.start();
            await().until(() -> gateway.count("events") == 3);
            dying.close();
            topic.sendIds(6, 12);

            ClusterMember next = own.gateway("next");
            topic.into("events", Map.of("shardgate.cluster.shard-weights", "1,2", "shardgate.cluster.revision", 3))
                    .forEach(next::with);
            next.start();

            topic.awaitCommitted(12);
            assertThat(IdTable.idsAt(Producer.of(own.node(1, 1), "default"))).containsExactly(0L, 2L, 4L, 6L, 9L);
            assertThat(IdTable.idsAt(Producer.of(own.node(2, 1), "default")))
                    .containsExactly(1L, 3L, 5L, 7L, 8L, 10L, 11L);
        }
    }

    @Test
    void gatewaysShareThePartitionsWithinASmallMemoryBudget() {
        IdTable.create(cluster.gateway());
        Topic topic = kafka.topic().create(4);
        topic.sendIds(0, 2000);
        Reader one =
                kafka.read(Map.of("shardgate.limits.memory", "400KB", "spring.kafka.consumer.max-poll-records", 300));
        Reader other = kafka.read(Map.of());
        topic.sendIds(2000, 4000);

        one.awaitStatus("is_paused", "0\n0");
        other.awaitStatus("is_paused", "0\n0");
        topic.sendIds(4000, 6000);
        other.stop();

        topic.awaitCommitted(6000);
        IdTable.assertStoredOnce(cluster, 6000);
    }

    /** Holds the member's sends to shard 2 until the test releases them, even if the member has stopped by then. */
    private void stallShardTwo(ClusterMember member, LocalCluster local) {
        BatchTransport real = new HttpBatchTransport(local.gateway().bean(NodeClient.class));
        BatchTransport stalling = (replica, batch) -> {
            if (replica.shard() != 2) {
                return real.send(replica, batch);
            }
            released.join();
            lateOutcome.complete(real.send(replica, batch));
            return lateOutcome.join();
        };
        member.with(
                ReplicaFailover.class,
                new ReplicaFailover(local.gateway().bean(ClusterView.class), stalling, cluster.clock()));
    }
}
