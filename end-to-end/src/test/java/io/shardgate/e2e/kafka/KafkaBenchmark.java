package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.AppProcess;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Records a second from a filled topic, beside rows a second by bulk HTTP inserts, through one gateway process at
 * {@code -Xmx512m}. Both are timed until the shards have committed the last row. docs/kafka.md has the command.
 */
class KafkaBenchmark {
    private static final int ROWS = Integer.getInteger("rows", 3_000_000);
    private static final int ROUNDS = Integer.getInteger("rounds", 5);
    private static final int PARTITIONS = 6;
    private static final int ROWS_PER_INSERT = 100_000;
    private static final int CONNECTIONS = 2;
    private static final List<String> TYPES = List.of("page_view", "click", "scroll", "search", "login", "purchase");
    private static final List<String> COUNTRIES = List.of("US", "IN", "DE", "GB", "BR", "FR", "JP", "CA");
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss").withZone(ZoneOffset.UTC);

    /** @param otherCpu that of this JVM: the nodes, ZooKeeper, the broker and the HTTP clients */
    private record Figures(double rate, Duration gatewayCpu, Duration otherCpu) {
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%,9.0f rows/s (CPU: gateway %4.1f s, others %4.1f s)",
                    rate,
                    gatewayCpu.toMillis() / 1e3,
                    otherCpu.toMillis() / 1e3);
        }
    }

    @Test
    void run(@TempDir Path root) throws IOException {
        Awaitility.setDefaultTimeout(Duration.ofMinutes(10));
        Awaitility.setDefaultPollInterval(Duration.ofMillis(50));
        List<byte[]> bodies = bodies();
        try (Broker broker = new Broker();
                LocalCluster cluster =
                        new LocalCluster(root.resolve("cluster"), new LocalCluster.Shape(3, 2), 0, Map.of()).start()) {
            // Each round has a topic and a table of its own, and its source waits until that table is created.
            Map<String, Object> sources = new HashMap<>(Map.of("spring.kafka.bootstrap-servers", broker.address()));
            for (int round = 0; round <= ROUNDS; round++) {
                fill(broker.topic("kafka" + round).create(PARTITIONS), bodies);
                for (String property : List.of("topics", "table", "group")) {
                    sources.put("shardgate.kafka.sources[" + round + "]." + property, "kafka" + round);
                }
            }
            try (AppProcess process =
                    new AppProcess(root.resolve("gateway"), cluster.zooKeeper().address(), "512m", sources)) {
                URI url = process.awaitReady();
                Producer gateway = new Producer(() -> url, "default", Map.of());
                List<Double> ratios = new ArrayList<>();
                for (int round = 0; round <= ROUNDS; round++) {
                    Figures http = measure(process, byHttp(gateway, "http" + round, bodies));
                    Figures kafka = measure(process, byKafka(gateway, broker.topic("kafka" + round)));
                    ratios.add(kafka.rate() / http.rate());
                    System.out.printf(
                            Locale.ROOT,
                            "%-8s HTTP %s   Kafka %s   ratio %.2f%n",
                            round == 0 ? "warm-up" : "round " + round,
                            http,
                            kafka,
                            ratios.get(round));
                    compareAndDrop(gateway, "http" + round, "kafka" + round);
                }
                System.out.printf(
                        Locale.ROOT,
                        "median ratio %.2f%n",
                        ratios.stream().skip(1).sorted().toList().get((ROUNDS - 1) / 2));
            }
        }
    }

    private static Runnable byHttp(Producer gateway, String table, List<byte[]> bodies) {
        createLocal(gateway, table);
        createDistributed(gateway, table);
        Queue<byte[]> waiting = new ConcurrentLinkedQueue<>(bodies);
        Runnable connection = () -> {
            for (byte[] body = waiting.poll(); body != null; body = waiting.poll()) {
                SqlClient.checked(gateway.send("INSERT INTO " + table + " FORMAT JSONEachRow", body));
            }
        };
        return () -> {
            Stream.generate(() -> CompletableFuture.runAsync(connection, task -> new Thread(task).start()))
                    .limit(CONNECTIONS)
                    .toList()
                    .forEach(CompletableFuture::join);
            gateway.run("SYSTEM FLUSH DISTRIBUTED " + table);
        };
    }

    private static Runnable byKafka(Producer gateway, Topic topic) {
        createLocal(gateway, topic.name());
        return () -> {
            createDistributed(gateway, topic.name());
            topic.awaitCommitted(ROWS);
        };
    }

    private static Figures measure(AppProcess gateway, Runnable load) {
        Supplier<Duration> ownCpu =
                () -> ProcessHandle.current().info().totalCpuDuration().orElseThrow();
        Duration gatewayBefore = gateway.cpuTime();
        Duration ownBefore = ownCpu.get();
        long start = System.nanoTime();
        load.run();
        return new Figures(
                ROWS * 1e9 / (double) (System.nanoTime() - start),
                gateway.cpuTime().minus(gatewayBefore),
                ownCpu.get().minus(ownBefore));
    }

    /** Both ways must have put the same rows on each shard. Dropping them keeps their merges out of the next round. */
    private static void compareAndDrop(Producer gateway, String one, String other) {
        String digest = "SELECT _shard_num, count(), sum(duration_ms), sum(length(url)) FROM %s GROUP BY 1 ORDER BY 1";
        assertThat(gateway.count(other)).isEqualTo(ROWS);
        assertThat(gateway.run(digest.formatted(other))).isEqualTo(gateway.run(digest.formatted(one)));
        gateway.run("DROP TABLE " + one + "_local; DROP TABLE " + other + "_local");
    }

    private static void createLocal(Producer gateway, String table) {
        gateway.run("""
                CREATE TABLE %s_local (event_time DateTime, user_id UInt64, event_type LowCardinality(String),
                    url String, duration_ms UInt32, country LowCardinality(String))
                ENGINE = ReplicatedMergeTree PARTITION BY toYYYYMM(event_time) ORDER BY (event_type, event_time)
                """.formatted(table));
    }

    private static void createDistributed(Producer gateway, String table) {
        gateway.run(
                "CREATE TABLE %1$s AS %1$s_local ENGINE = Distributed(my_cluster, default, %1$s_local, cityHash64(user_id))"
                        .formatted(table));
    }

    /** A record for each row. */
    private static void fill(Topic topic, List<byte[]> bodies) {
        AtomicInteger count = new AtomicInteger();
        topic.send(bodies.stream()
                .flatMap(body -> new String(body, UTF_8).lines())
                .map(line -> topic.record(count.getAndIncrement() % PARTITIONS, line)));
    }

    private static List<byte[]> bodies() {
        Random random = new Random(1);
        List<byte[]> bodies = new ArrayList<>();
        for (int first = 0; first < ROWS; first += ROWS_PER_INSERT) {
            StringBuilder lines = new StringBuilder();
            for (int row = first; row < Math.min(ROWS, first + ROWS_PER_INSERT); row++) {
                lines.append("{\"event_time\":\"")
                        .append(TIME.format(Instant.ofEpochSecond(1_773_100_800L + row / 200 - random.nextInt(30))))
                        .append("\",\"user_id\":")
                        .append(random.nextInt(200_000) * 5_497_559L)
                        .append(",\"event_type\":\"")
                        .append(TYPES.get(random.nextInt(TYPES.size())))
                        .append("\",\"url\":\"https://shop.example/products/wireless-lamp-")
                        .append(random.nextInt(20_000))
                        .append("\",\"duration_ms\":")
                        .append(random.nextInt(30_000))
                        .append(",\"country\":\"")
                        .append(COUNTRIES.get(random.nextInt(COUNTRIES.size())))
                        .append("\"}\n");
            }
            bodies.add(lines.toString().getBytes(UTF_8));
        }
        return bodies;
    }
}
