package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class DeduplicationTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void knowsABlockThroughEitherGateway() {
        Producer first = cluster.gateway();
        IdTable.createDeduplicating(first);
        Producer second = cluster.secondGateway();

        first.run(IdTable.insert("events", 0, 6) + ";" + IdTable.insert("events", 6, 12));
        second.run(IdTable.insert("events", 0, 6) + ";" + IdTable.insert("events", 12, 18));

        IdTable.awaitDrained(first);
        IdTable.awaitDrained(second);
        IdTable.assertStoredOnce(cluster, 18);
    }

    @ParameterizedTest
    @CsvSource({"0, ''", "1, _for_async_inserts"})
    void forgetsAnIdByAgeOnEveryReplica(int async, String suffix) {
        IdTable.create(
                cluster.gateway(),
                "ReplicatedMergeTree ORDER BY id SETTINGS replicated_deduplication_window_seconds" + suffix
                        + " = 1000");
        Producer first = asynchronous(cluster.node(1, 1), async);
        Producer second = asynchronous(cluster.node(1, 2), async);
        first.run("INSERT INTO events_local VALUES (1)");

        cluster.clock().advance(Duration.ofMinutes(10));
        second.run("INSERT INTO events_local VALUES (1); INSERT INTO events_local VALUES (2)");
        assertThat(IdTable.idsAt(first)).containsExactly(1L, 2L);

        cluster.clock().advance(Duration.ofMinutes(10));
        second.run("INSERT INTO events_local VALUES (1); INSERT INTO events_local VALUES (2)");
        assertThat(IdTable.idsAt(first))
                .as("a duplicate does not refresh its ID")
                .containsExactly(1L, 1L, 2L);

        cluster.clock().advance(Duration.ofMinutes(10));
        first.run("INSERT INTO events_local VALUES (1); INSERT INTO events_local VALUES (2)");
        assertThat(IdTable.idsAt(second)).containsExactly(1L, 1L, 2L, 2L);
    }

    @ParameterizedTest
    @CsvSource({"0, ''", "1, _for_async_inserts"})
    void forgetsAnIdByCountOnEveryReplica(int async, String suffix) {
        IdTable.create(
                cluster.gateway(),
                "ReplicatedMergeTree ORDER BY id SETTINGS replicated_deduplication_window" + suffix + " = 2");
        int inserts = 0;
        for (int id : new int[] {1, 2, 1, 3, 2, 1, 2}) {
            asynchronous(cluster.node(1, 1 + inserts++ % 2), async).run(IdTable.insert("events_local", id, id + 1));
        }

        assertThat(IdTable.idsAt(cluster.node(1, 2))).containsExactly(1L, 1L, 2L, 2L, 3L);
        assertThat(cluster.node(1, 2).get("/actuator/health").toString())
                .contains("DEGRADED", "Raise replicated_deduplication_window" + suffix);
    }

    @Test
    void keepsBothKindsOfWindowAcrossARestart() {
        Producer node = cluster.node(2, 1);
        String inserts = "INSERT INTO plain VALUES (1), (2); INSERT INTO replicated VALUES (1), (2), (3)";
        node.run("""
                CREATE TABLE plain (id UInt64) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 10;
                CREATE TABLE replicated (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                """ + inserts);

        cluster.stopShard(2);
        cluster.startShard(2);
        node.run(inserts);

        assertThat(node.run("SELECT count() FROM plain; SELECT count() FROM replicated"))
                .isEqualTo("2\n3");
        assertThat(
                        node.run(
                                "SELECT table, block_ids, window, duplicates, duplicate_rows FROM system.deduplication WHERE database = '{db}' ORDER BY table"))
                .isEqualTo("plain\t1\t10\t1\t2\nreplicated\t1\t1000\t1\t3");
    }

    @Test
    void keepsTheFirstAttemptsDefaultsWhenATokenIsRetriedOnTheOtherReplica() {
        cluster.gateway()
                .run("CREATE TABLE t (id UInt64, at DateTime DEFAULT now()) ENGINE = ReplicatedMergeTree"
                        + " PARTITION BY toStartOfMinute(at) ORDER BY id");
        cluster.node(1, 1).withToken("a").run("INSERT INTO t (id) VALUES (1)");
        String firstAttempt = cluster.node(1, 1).run("SELECT * FROM t");

        cluster.clock().advance(Duration.ofMinutes(5));
        cluster.node(1, 2).withToken("a").run("INSERT INTO t (id) VALUES (1)");

        assertThat(cluster.node(1, 1).run("SELECT * FROM t")).isEqualTo(firstAttempt);
        assertThat(cluster.node(1, 2).run("SELECT * FROM t")).isEqualTo(firstAttempt);
    }

    @Test
    void givesViewsOnlyThePartitionsThatAreNoDuplicates() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE source (id UInt64) ENGINE = ReplicatedMergeTree PARTITION BY intDiv(id, 100) ORDER BY id;
                CREATE TABLE totals (total UInt64) ENGINE = ReplicatedMergeTree ORDER BY total;
                CREATE MATERIALIZED VIEW summing TO totals AS SELECT sum(id) AS total FROM source""");

        node.run("INSERT INTO source VALUES (1), (2)");
        node.run("INSERT INTO source VALUES (1), (2), (100)");

        assertThat(node.number("SELECT sum(id) FROM source")).isEqualTo(103);
        assertThat(node.number("SELECT sum(total) FROM totals")).isEqualTo(103);
    }

    @Test
    void reportsATokenThatIsReusedForOtherRowsAsAConflict() {
        Producer gateway = cluster.gateway().withToken("once");
        IdTable.createDeduplicating(gateway);
        gateway.inForeground().postRows("events", "{\"id\": 0}");
        Counter conflicts = cluster.local()
                .node(2, 1)
                .bean(MeterRegistry.class)
                .counter("shardgate.node.rows", "outcome", "conflict");
        double before = conflicts.count();

        JsonNode reply = Producer.json(gateway.inForeground().postRows("events", "{\"id\": 1}"));
        String receipt = gateway.postRows("events", "{\"id\": 1}")
                .headers()
                .firstValue("Location")
                .orElseThrow();
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");

        assertThat(reply.path("state").asString()).isEqualTo("conflict");
        assertThat(gateway.get(receipt).path("state").asString()).isEqualTo("conflict");
        assertThat(conflicts.count()).isEqualTo(before + 2);
        assertThat(gateway.number("SELECT max(token_conflicts) FROM system.deduplication WHERE database = '{db}'"))
                .isEqualTo(2);
        IdTable.assertStoredOnce(cluster, 1);
    }

    @Test
    void decidesASequenceAlikeInOneBatchAndOneByOne() {
        Producer gateway = cluster.gateway();
        IdTable.create(
                gateway,
                "ReplicatedMergeTree PARTITION BY id % 2 ORDER BY id SETTINGS replicated_deduplication_window = 5");

        List<String> oneByOne = sendSequence(gateway, "SYSTEM FLUSH DISTRIBUTED events");
        gateway.run("TRUNCATE TABLE events_local; SYSTEM STOP DISTRIBUTED SENDS events");
        List<String> batched = sendSequence(gateway, "SELECT 1");

        assertThat(batched).isEqualTo(oneByOne);
        assertThat(String.join("", batched)).contains("\"stored\"", "\"duplicate\"", "\"conflict\"");
    }

    /** Each insert's receipt, and then the rows. */
    private static List<String> sendSequence(Producer gateway, String afterEach) {
        Random random = new Random(7);
        List<String> receipts = new ArrayList<>();
        for (int i = 0; i < 40; i++) {
            int token = random.nextInt(6);
            String rows = "{\"id\":%d}\n{\"id\":%d}".formatted(token, token + random.nextInt(2));
            receipts.add(gateway.withToken("t" + token)
                    .postRows("events", rows)
                    .headers()
                    .firstValue("Location")
                    .orElseThrow());
            gateway.run(afterEach);
        }
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        return Stream.concat(
                        receipts.stream()
                                .map(receipt ->
                                        gateway.get(receipt).path("shards").toString()),
                        Stream.of(gateway.run("SELECT id FROM events ORDER BY id")))
                .toList();
    }

    private static Producer asynchronous(Producer node, int async) {
        return node.with("async_insert", async)
                .with("async_insert_deduplicate", async)
                .with("async_insert_busy_timeout_ms", 1);
    }
}
