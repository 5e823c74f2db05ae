package io.shardgate.e2e.upgrade;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.SqlClient;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tables of a crashed release's archive, and the inserts that its test sends again as retries. The archives hold
 * the IDs of exactly these inserts, so none of them may change.
 */
record Workload(LocalCluster cluster) {
    static final LocalCluster.Shape SHAPE = new LocalCluster.Shape(2, 2);

    /** The first row ID of the inserts whose block IDs are in the shards' snapshots. */
    static final int IN_SNAPSHOT = 100;

    /** The same for those in the log entries after the snapshots. */
    static final int IN_LOG = 200;

    /** The same for those that are still in the gateway's queues. */
    static final int IN_QUEUE = 300;

    /** The same for those that only the gateway's journal holds. */
    static final int IN_JOURNAL = 400;

    /** The table {@code filled} holds the odd rows below this, a block each, which gives shard 2 1,100 block IDs. */
    static final int FILLED_END = 2200;

    private static final String LOCAL_TABLES = """
            CREATE TABLE events_local (id UInt64) ENGINE = ReplicatedMergeTree PARTITION BY intDiv(id, 2) % 2 ORDER BY id;
            CREATE TABLE filled_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
            CREATE TABLE clocked_local (id UInt64, at DateTime DEFAULT now()) ENGINE = ReplicatedMergeTree ORDER BY id;
            CREATE TABLE scattered_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
            CREATE TABLE plans_local (id UInt64, plan String) ENGINE = ReplicatedReplacingMergeTree ORDER BY id;
            CREATE TABLE marked_local (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id
              SETTINGS replicated_deduplication_window = 0;
            CREATE TABLE parked_local AS marked_local;

            CREATE TABLE direct (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
            CREATE TABLE direct_clocked AS clocked_local;
            CREATE TABLE direct_plans AS plans_local;
            CREATE TABLE widened AS direct;
            CREATE TABLE dropped (id UInt64) ENGINE = ReplicatedMergeTree PARTITION BY id % 10 ORDER BY id;
            CREATE TABLE small (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id
              SETTINGS replicated_deduplication_window = 3;
            CREATE TABLE gathered (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id
              SETTINGS replicated_deduplication_window_for_async_inserts = 3;
            CREATE TABLE plain (id UInt64) ENGINE = MergeTree ORDER BY id
              SETTINGS non_replicated_deduplication_window = 3""";

    void createTables() {
        gateway().run(LOCAL_TABLES);
        List.of("events", "filled", "plans", "marked", "parked").forEach(table -> distribute(table, "id"));
        List.of("clocked", "scattered").forEach(table -> distribute(table, "rand()"));
    }

    Producer gateway() {
        return Producer.of(cluster.gateway(), "default");
    }

    Producer node(int shard, int replica) {
        return Producer.of(cluster.node(shard, replica), "default");
    }

    /** This replica of each shard. */
    List<Producer> replicas(int replica) {
        return IntStream.rangeClosed(1, SHAPE.shards())
                .mapToObj(shard -> node(shard, replica))
                .toList();
    }

    /** Returns once every replica takes inserts and has all that its shard has stored. */
    void awaitReplicas() {
        String behind = "SELECT count() FROM system.replicas WHERE is_readonly = 1 OR queue_size > 0";
        for (int replica = 1; replica <= SHAPE.replicas(); replica++) {
            for (Producer node : replicas(replica)) {
                await().ignoreExceptions().untilAsserted(() -> {
                    assertThat(node.number(behind)).isZero();
                    assertThat(node.get("/actuator/health")
                                    .at("/components/replication/status")
                                    .asString())
                            .isEqualTo("UP");
                });
            }
        }
    }

    /** Twelve rows into {@code events}: by content, by token and by key. Each insert has both partitions of both shards. */
    static void sendEvents(Producer gateway, int first) {
        gateway.run(IdTable.insert("events", first, first + 4));
        gateway.withToken("token-" + first).run(IdTable.insert("events", first + 4, first + 8));
        SqlClient client = gateway.client();
        String rows = "{\"id\":%d}\n{\"id\":%d}\n{\"id\":%d}\n{\"id\":%d}"
                .formatted(first + 8, first + 9, first + 10, first + 11);
        SqlClient.checked(client.send(client.request("/api/v1/tables/default/events/rows")
                .header("Content-Type", "application/x-ndjson")
                .header("Idempotency-Key", "key-" + first)
                .POST(HttpRequest.BodyPublishers.ofString(rows))));
    }

    /** Twelve rows into each of the tables with a random sharding key, and four plans. */
    static void sendOthers(Producer gateway, int first) {
        gateway.run(IdTable.insert("clocked (id)", first, first + 6));
        gateway.withToken("token-" + first).run(IdTable.insert("clocked (id)", first + 6, first + 12));
        gateway.run(IdTable.insert("scattered", first, first + 12));
        gateway.run(plans("plans", first, "free"));
    }

    /** Four rows into each of the tables that take inserts straight at a node. */
    static void sendDirectly(Producer node, int first) {
        node.run(IdTable.insert("direct", first, first + 2));
        node.withToken("token-" + first).run(IdTable.insert("direct", first + 2, first + 4));
        node.run(IdTable.insert("direct_clocked (id)", first, first + 4));
        node.run(IdTable.insert("widened (id)", first, first + 2));
        node.run("INSERT INTO widened VALUES (%d, 'given'), (%d, '')".formatted(first + 3, first + 2));
        node.run(plans("direct_plans", first, "free"));
    }

    /** A block for each row into each table whose window is set to three. Only replica 1 of shard 1 fills {@code plain}. */
    void sendToSetWindows(int replica, int... ids) {
        for (int id : ids) {
            for (Producer node : replicas(replica)) {
                node.run(IdTable.insert("small", id, id + 1));
                node.with("async_insert", 1)
                        .with("async_insert_deduplicate", 1)
                        .with("async_insert_busy_timeout_ms", 1)
                        .run(IdTable.insert("gathered", id, id + 1));
            }
            node(1, 1).run(IdTable.insert("plain", id, id + 1));
        }
    }

    /** A block for each row. Its partition is its last digit. */
    void sendToDropped(int replica, int... ids) {
        for (int id : ids) {
            replicas(replica).forEach(node -> node.run(IdTable.insert("dropped", id, id + 1)));
        }
    }

    void dropPartition(int partition) {
        gateway().run("ALTER TABLE dropped DROP PARTITION " + partition);
    }

    /** The IDs in {@code [from, to)} that go to this shard. */
    static IntStream idsOf(int shard, int from, int to) {
        return IntStream.range(from, to).filter(id -> id % SHAPE.shards() == shard - 1);
    }

    void sendBlockForEachRow(String table, IntStream ids) {
        gateway()
                .inForeground()
                .with("max_insert_block_size", 1)
                .with("min_insert_block_size_rows", 1)
                .run(ids.mapToObj(id -> "\n" + id)
                        .reduce("INSERT INTO " + table + " FORMAT TabSeparated", String::concat));
    }

    /** The rows are out of their sorting order, so that an ID which depends on the order differs from one that does not. */
    static String plans(String table, int first, String plan) {
        return "INSERT INTO %1$s VALUES (%3$d, '%2$s'), (%4$d, '%2$s'), (%5$d, '%2$s'), (%6$d, '%2$s')"
                .formatted(table, plan, first + 3, first + 2, first + 1, first);
    }

    private void distribute(String table, String key) {
        gateway()
                .run("CREATE TABLE %1$s AS %1$s_local ENGINE = Distributed(my_cluster, default, %1$s_local, %2$s)"
                        .formatted(table, key));
    }
}
