package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.client.BatchTransport;
import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.cli.CommandResult;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.kafka.checkpoint.ClusterCommits;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.client.BackupCommand;
import io.shardgate.local.client.RestoreCommand;
import io.shardgate.protocol.PieceOutcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A backup is taken while a Kafka source and a producer fill the tables, and the source goes on after each restore. */
@Tag("slow")
class RestoredSourceTest {
    private static final String ROWS = "SELECT id, _shard_num, tag, at FROM events";
    private static final String WEIGHTS = "shardgate.cluster.shard-weights";
    private static final String OTHER_WEIGHTS = "1,2,1";
    private static final int INSERTED_FROM = 1_000_000;

    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    @TempDir
    Path root;

    private final AtomicBoolean isShardTwoBehind = new AtomicBoolean();

    @Test
    void nothingIsLostOrDoubledInAnEmptyClusterOrInTheSameOne() throws IOException {
        Producer gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt64, tag UUID DEFAULT generateUUIDv4(), at DateTime64(6) DEFAULT now64(6))
                  ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, rand());
                CREATE MATERIALIZED VIEW total_local ENGINE = ReplicatedSummingMergeTree ORDER BY tuple() AS SELECT count() AS n FROM events_local;
                CREATE TABLE total (n UInt64) ENGINE = Distributed(my_cluster, {db}, total_local);
                CREATE TABLE keyed AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)""");
        Topic topic = kafka.topic().create(3);
        TestTopic.Reader reader = kafka.read(Map.of(), this::letShardTwoFallBehind);
        topic.sendIds(0, 3000);
        topic.awaitCommitted(3000);
        isShardTwoBehind.set(true);
        topic.sendIds(3000, 6000);
        await().until(() -> gateway.count("events") > 3000);

        long acknowledged = backUpUnderInserts();
        isShardTwoBehind.set(false);
        topic.sendIds(6000, 9000);
        topic.awaitCommitted(9000);
        gateway.run("SYSTEM FLUSH DISTRIBUTED keyed");
        Set<String> original = Set.copyOf(gateway.run(ROWS).lines().toList());

        try (LocalCluster empty = new LocalCluster(
                        root.resolve("empty"),
                        new LocalCluster.Shape(TestCluster.SHARDS, 1),
                        0,
                        Map.of("shardgate.cluster.name", "other"))
                .start(member -> member.with(WEIGHTS, OTHER_WEIGHTS))) {
            restoreAt(empty.gateway());
            Producer restored = Producer.of(empty.gateway(), cluster.database());
            assertThat(original).containsAll(restored.run(ROWS).lines().toList());
            assertThat(restored.count("events WHERE id < " + INSERTED_FROM)).isStrictlyBetween(3000L, 6000L);
            assertThat(restored.count("events WHERE id >= %d AND id < %d".formatted(INSERTED_FROM, acknowledged)))
                    .isEqualTo(acknowledged - INSERTED_FROM);
            long rows = restored.count("events");
            insert(restored.inForeground(), INSERTED_FROM);
            assertThat(restored.count("events"))
                    .as("after a retry under other weights")
                    .isEqualTo(rows);

            ClusterMember otherReader = empty.gateway("reader").with(WEIGHTS, OTHER_WEIGHTS);
            topic.into(cluster.database() + ".events", Map.of("group", "other-" + topic.name()))
                    .forEach(otherReader::with);
            otherReader.start();
            awaitEachRecordOnce(restored, 9000);
        }

        gateway.run("DROP DATABASE {db}");
        topic.sendIds(9000, 9100);
        restoreAt(cluster.local().gateway());
        awaitEachRecordOnce(gateway, 9100);

        topic.awaitCommitted(9100);
        reader.stop();
        assertThat(cluster.local()
                        .gateway()
                        .bean(ClusterCommits.class)
                        .read(
                                cluster.database(),
                                cluster.local()
                                        .gateway()
                                        .bean(ClusterView.class)
                                        .schema()))
                .as("what a backup finds of a source whose gateway has stopped")
                .hasSize(1);
    }

    /**
     * Takes the backup through the gateway that has no source, and returns the ID below which every inserted row was
     * acknowledged before it began.
     */
    private long backUpUnderInserts() {
        AtomicLong next = new AtomicLong(INSERTED_FROM);
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Void> load = CompletableFuture.runAsync(
                () -> {
                    while (!isOver.get()) {
                        insert(cluster.gateway(), next.get());
                        next.addAndGet(10);
                    }
                },
                task -> new Thread(task, "producer").start());
        try {
            await().until(() -> next.get() > INSERTED_FROM + 50);
            long acknowledged = next.get();
            CommandResult backup = CommandResult.run(
                    BackupCommand::new,
                    "",
                    "--url=" + cluster.local().gateway().url(),
                    cluster.database(),
                    root.resolve("backup"));
            assertThat(backup.status()).as(backup.err()).isZero();
            return acknowledged;
        } finally {
            isOver.set(true);
            load.join();
        }
    }

    private void restoreAt(ClusterMember gateway) {
        CommandResult restore =
                CommandResult.run(RestoreCommand::new, "", "--url=" + gateway.url(), root.resolve("backup"));
        assertThat(restore.status()).as(restore.err()).isZero();
    }

    private void letShardTwoFallBehind(ClusterMember member) {
        ClusterMember usual = cluster.local().gateway();
        BatchTransport real = new HttpBatchTransport(usual.bean(NodeClient.class));
        BatchTransport failing = (replica, batch) -> replica.shard() == 2 && isShardTwoBehind.get()
                ? Collections.nCopies(
                        batch.items().size(), new PieceOutcome.Deferred(ErrorCode.NETWORK_ERROR.exception("Not now")))
                : real.send(replica, batch);
        member.with(
                ReplicaFailover.class, new ReplicaFailover(usual.bean(ClusterView.class), failing, cluster.clock()));
    }

    private static void insert(Producer producer, long firstId) {
        producer.withToken("rows-" + firstId)
                .run("INSERT INTO keyed (id) SELECT %d + number FROM numbers(10)".formatted(firstId));
    }

    private static void awaitEachRecordOnce(Producer gateway, long records) {
        await().until(() -> gateway.number("SELECT uniqExact(id) FROM events WHERE id < " + INSERTED_FROM) == records);
        assertThat(gateway.number("SELECT count() - uniqExact(id) FROM events")).isZero();
        assertThat(gateway.number("SELECT sum(n) FROM total")).isEqualTo(gateway.count("events"));
    }
}
