package io.shardgate.e2e.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.PrometheusScrape;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.local.ClusterMember;
import io.shardgate.metrics.GaugeTable;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MetricsTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private Producer gateway;

    @BeforeEach
    void createTables() {
        gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)
                """);
    }

    @Test
    void countsInsertsAndRowsByModeAndOutcome() {
        PrometheusScrape before = PrometheusScrape.of(gateway);

        gateway.run("INSERT INTO events VALUES (1), (2), (3)");
        gateway.inForeground().withToken("a").run("INSERT INTO events VALUES (4), (5)");
        gateway.inForeground().withToken("a").run("INSERT INTO events VALUES (4), (5)");
        gateway.inForeground().withToken("a").run("INSERT INTO events VALUES (7), (8)");
        gateway.with("insert_shard_id", 2).run("INSERT INTO events SELECT number FROM numbers(7)");
        gateway.run("INSERT INTO events_local VALUES (9)");
        gateway.postRows("events", "{\"id\": -1}");
        gateway.postRows("absent", "{\"id\": 1}");

        PrometheusScrape after = PrometheusScrape.of(gateway);
        Map<String, String> growth = new TreeMap<>();
        for (String mode : List.of("background", "foreground", "chosen_shard", "local_table")) {
            for (String outcome :
                    List.of("queued", "stored", "duplicate", "conflict", "refused", "unavailable", "unknown")) {
                ToLongFunction<String> grown = name -> Math.round(after.sum(name, "mode=" + mode, "outcome=" + outcome)
                        - before.sum(name, "mode=" + mode, "outcome=" + outcome));
                long inserts = grown.applyAsLong("shardgate_inserts_seconds_count");
                if (inserts > 0) {
                    growth.put(
                            mode + " " + outcome,
                            inserts + " with " + grown.applyAsLong("shardgate_insert_rows_total"));
                }
            }
        }
        assertThat(growth)
                .isEqualTo(Map.of(
                        "background queued", "1 with 3",
                        "background refused", "2 with 0",
                        "foreground stored", "1 with 2",
                        "foreground duplicate", "1 with 2",
                        "foreground conflict", "1 with 2",
                        "chosen_shard stored", "1 with 7",
                        "local_table stored", "1 with 1"));
        assertThat(after.sum("shardgate_http_failures_total", "error=UNKNOWN_TABLE"))
                .isEqualTo(before.sum("shardgate_http_failures_total", "error=UNKNOWN_TABLE") + 1);
    }

    @Test
    void showsABacklogWhileAShardIsDownAndStaysReady() {
        String table = "table=" + cluster.database() + ".events";
        cluster.stopShard(1);
        gateway.run("INSERT INTO events VALUES (0); INSERT INTO events VALUES (3)");

        await().untilAsserted(() -> {
            PrometheusScrape scrape = refreshed(cluster.local().gateway());
            assertThat(scrape.sum("shardgate_queue_pieces", table, "shard=1")).isEqualTo(2);
            assertThat(scrape.sum("shardgate_queue_bytes", table, "shard=1")).isPositive();
            assertThat(scrape.sum("shardgate_queue_errors", table, "shard=1")).isPositive();
            assertThat(scrape.sum("shardgate_replica_breaker_open", "shard=1")).isEqualTo(2);
            assertThat(scrape.sum("shardgate_replica_alive")).isEqualTo(4);
            assertThat(scrape.sum("shardgate_healthy", "component=queues")).isZero();
            assertThat(scrape.sum("shardgate_healthy", "component=inserts")).isOne();
        });
        assertThat(gateway.get("/actuator/queue").get("pieces").asInt()).isEqualTo(2);
        assertThat(gateway.get("/actuator/health")
                        .at("/components/queues/details/problems")
                        .toString())
                .contains(cluster.database() + ".events, shard 1: 2 pieces wait", "Cannot connect");
        assertThat(gateway.call("GET", "/actuator/health/readiness").statusCode())
                .isEqualTo(200);

        cluster.startShard(1);
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        assertThat(refreshed(cluster.local().gateway()).sum("shardgate_queue_pieces", table))
                .isZero();
    }

    @Test
    void aNodeShowsATableUntilItIsDropped() {
        String table = "table=" + cluster.database() + ".events_local";
        ClusterMember node = cluster.local().node(1, 1);
        double mergesBefore = mergesInShardOne();
        cluster.node(1, 1)
                .run(
                        "INSERT INTO events_local VALUES (1); INSERT INTO events_local VALUES (2); OPTIMIZE TABLE events_local");

        PrometheusScrape scrape = refreshed(node);
        assertThat(scrape.sum("shardgate_parts", table, "shard=1", "replica=s1r1"))
                .isOne();
        assertThat(scrape.sum("shardgate_parts_rows", table)).isEqualTo(2);
        assertThat(scrape.sum("shardgate_dedup_horizon_seconds", table)).isEqualTo(604_800);
        assertThat(scrape.sum("shardgate_dedup_window_ratio", table)).isEqualTo(0.002);
        await().until(() -> mergesInShardOne() > mergesBefore);

        gateway.run("DROP TABLE events_local");
        assertThat(refreshed(node).samples())
                .noneMatch(sample -> sample.contains('"' + cluster.database() + ".events_local"));
    }

    private double mergesInShardOne() {
        return IntStream.of(1, 2)
                .mapToDouble(replica ->
                        PrometheusScrape.of(cluster.node(1, replica)).sum("shardgate_merges_total", "outcome=finished"))
                .sum();
    }

    private PrometheusScrape refreshed(ClusterMember member) {
        member.beans(GaugeTable.class).forEach(GaugeTable::refresh);
        return PrometheusScrape.of(Producer.of(member, cluster.database()));
    }
}
