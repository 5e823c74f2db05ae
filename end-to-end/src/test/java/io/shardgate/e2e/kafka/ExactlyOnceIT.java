package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.AppProcess;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.assertj.core.data.Offset;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** 200,000 numbered records over six partitions, read by two gateway processes through one fault after another. */
class ExactlyOnceIT {
    private static final int RECORDS = 200_000;
    private static final int WAVE = 25_000;
    private static final Duration PATIENCE = Duration.ofMinutes(3);

    @TempDir
    private Path root;

    private final Map<String, AppProcess> processes = new HashMap<>();
    private final Map<String, Producer> clients = new HashMap<>();
    private LocalCluster cluster;
    private Broker broker;
    private Topic topic;
    private Producer observer;
    private long sent;

    @BeforeEach
    void start() throws IOException {
        Awaitility.setDefaultTimeout(PATIENCE);
        broker = new Broker();
        topic = broker.topic("events").create(6);
        cluster = new LocalCluster(root.resolve("cluster"), new LocalCluster.Shape(3, 2), 0, Map.of()).start();
        observer = Producer.of(cluster.gateway(), "default");
    }

    @AfterEach
    void stop() throws IOException {
        processes.values().forEach(AppProcess::close);
        cluster.close();
        broker.close();
    }

    @ParameterizedTest(name = "sharded by {0}")
    @ValueSource(strings = {"id", "rand()"})
    void eachRecordIsStoredOnceOnItsShard(String key) throws IOException {
        observer.run("""
                CREATE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id
                    SETTINGS replicated_deduplication_window = 0;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, default, events_local, %s)
                """.formatted(key));

        // The second gateway joins, and is killed, while records flow.
        launch("a", Map.of());
        await().until(() -> ownPartitions(clients.get("a"), "current_offset >= 0") == 6);
        CompletableFuture<Void> flow = CompletableFuture.runAsync(
                () -> trickle(2 * WAVE, () -> topic.members().size() == 2));
        launch("b", Map.of());
        flow.join();
        awaitSharing();
        send(WAVE);
        processes.get("b").close();
        launch("b", Map.of());
        settle();

        // A gateway freezes with ranges on two shards of three, and wakes when the other has gone far past them.
        leaveRangesInDoubt(2);
        processes.get("a").signal("STOP");
        startShard(2);
        topic.awaitCommitted(sent);
        send(WAVE);
        topic.awaitCommitted(sent);
        processes.get("a").signal("CONT");
        settle();
        long underOldWeights = sent;

        // Both are killed between storing and committing, and come back with other weights.
        leaveRangesInDoubt(3);
        processes.values().forEach(AppProcess::close);
        Map<String, ?> reweighted = Map.of("shardgate.cluster.shard-weights", "1,2,3", "shardgate.cluster.revision", 4);
        launch("a", reweighted);
        startShard(3);
        launch("b", reweighted);
        settle();
        long underEitherWeights = sent;
        send(2 * WAVE);
        topic.awaitCommitted(RECORDS);

        int[] shardOf = shardOfEachId();
        IntUnaryOperator oldShard = id -> id % 3 + 1;
        IntUnaryOperator newShard = id -> "122333".charAt(id % 6) - '0';
        if (key.equals("id")) {
            assertThat(IntStream.range(0, RECORDS)
                            .filter(id -> !(id < underEitherWeights && shardOf[id] == oldShard.applyAsInt(id))
                                    && !(id >= underOldWeights && shardOf[id] == newShard.applyAsInt(id))))
                    .as("IDs on the wrong shard")
                    .isEmpty();
        } else {
            for (int shard = 1; shard <= 3; shard++) {
                assertThat(shareOf(shard, shardOf, 0, underOldWeights)).isCloseTo(1 / 3.0, Offset.offset(0.02));
                assertThat(shareOf(shard, shardOf, underEitherWeights, RECORDS))
                        .isCloseTo(shard / 6.0, Offset.offset(0.02));
            }
        }
    }

    private void launch(String name, Map<String, ?> own) throws IOException {
        Map<String, Object> properties = topic.into("events", own);
        properties.put("spring.kafka.consumer.properties.session.timeout.ms", 6000);
        AppProcess process =
                new AppProcess(root.resolve(name), cluster.zooKeeper().address(), "512m", properties);
        processes.put(name, process);
        URI url = process.awaitReady();
        clients.put(name, new Producer(() -> url, "default", Map.of()));
    }

    private void send(long records) {
        topic.sendIds(sent, sent + records);
        sent += records;
    }

    /** Sends small lots, each once the last is stored, until the condition holds; and then the rest. */
    private void trickle(long end, BooleanSupplier enough) {
        while (sent < end && !enough.getAsBoolean()) {
            send(500);
            topic.awaitCommitted(sent);
        }
        send(end - sent);
    }

    /** Stops a shard and sends a wave, of which each partition's first range reaches only the other shards. */
    private void leaveRangesInDoubt(int shard) {
        cluster.node(shard, 1).close();
        cluster.node(shard, 2).close();
        send(WAVE);
        for (Producer gateway : clients.values()) {
            await().until(() -> ownPartitions(gateway, "pause_reason LIKE 'Shard " + shard + "%'") == 3);
        }
        assertThat(Producer.of(cluster.node(1, 1), "default").count("events_local WHERE id >= " + (sent - WAVE)))
                .isPositive();
        assertThat(topic.committed()).isEqualTo(sent - WAVE);
    }

    private void startShard(int shard) {
        cluster.node(shard, 1).start();
        cluster.node(shard, 2).start();
    }

    private void settle() {
        await().until(() -> topic.members().size() == 2);
        awaitSharing();
        topic.awaitCommitted(sent);
    }

    private void awaitSharing() {
        await().until(() ->
                clients.values().stream().allMatch(gateway -> ownPartitions(gateway, "current_offset >= 0") == 3));
    }

    private static long ownPartitions(Producer gateway, String condition) {
        return gateway.with("skip_unavailable_shards", 1)
                .count("system.kafka_consumers WHERE gateway = '"
                        + gateway.server().get().getAuthority() + "' AND " + condition);
    }

    /** Checks on the way that replicas agree, and that no ID is missing or there twice. */
    private int[] shardOfEachId() {
        int[] shardOf = new int[RECORDS];
        List<Long> doubled = new ArrayList<>();
        for (int shard = 1; shard <= 3; shard++) {
            List<Long> ids = IdTable.idsAt(Producer.of(cluster.node(shard, 1), "default"));
            assertThat(IdTable.idsAt(Producer.of(cluster.node(shard, 2), "default")))
                    .isEqualTo(ids);
            for (long id : ids) {
                if (shardOf[(int) id] != 0) {
                    doubled.add(id);
                }
                shardOf[(int) id] = shard;
            }
        }
        assertThat(doubled).as("IDs stored twice").isEmpty();
        assertThat(IntStream.range(0, RECORDS).filter(id -> shardOf[id] == 0))
                .as("IDs lost")
                .isEmpty();
        return shardOf;
    }

    private static double shareOf(int shard, int[] shardOf, long from, long to) {
        return (double) Arrays.stream(shardOf, (int) from, (int) to)
                        .filter(each -> each == shard)
                        .count()
                / (double) (to - from);
    }
}
