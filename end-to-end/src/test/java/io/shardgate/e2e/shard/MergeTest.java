package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Parts that are too large to be merged in memory, so that they are streamed side by side. */
class MergeTest {
    private static final String ROWS = "SELECT intHash32(number) %% 90000, %d, repeat('x', 30) FROM numbers(%d, 70000)";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "ReplicatedMergeTree; SELECT key, value FROM raw",
                "ReplicatedReplacingMergeTree; SELECT key, max(value) AS value FROM raw GROUP BY key",
                "SummingMergeTree; SELECT key, sum(value) AS value FROM raw GROUP BY key"
            })
    void givesOneSortedPartWithTheRowsThatTheEngineKeeps(String engine, String expected) {
        Producer node = cluster.node(2, 2);
        node.run("CREATE TABLE t (key UInt32, value UInt64, padding String) ENGINE = " + engine + " ORDER BY key;"
                + "CREATE TABLE raw AS t ENGINE = MergeTree ORDER BY tuple()");
        for (int part = 1; part <= 3; part++) {
            String rows = ROWS.formatted(part, part * 70_000);
            node.run("INSERT INTO t " + rows + "; INSERT INTO raw " + rows);
        }

        node.run("OPTIMIZE TABLE t FINAL");

        assertThat(
                        node.run(
                                "SELECT count(), max(level) FROM system.parts WHERE database = '{db}' AND table = 't' AND active"))
                .isEqualTo("1\t1");
        assertThat(node.run("SELECT key, value FROM t").equals(node.run(expected + " ORDER BY key, value")))
                .as("the part holds the rows by key, the older first")
                .isTrue();
    }

    @Test
    void repeatingStringsKeepTheirValuesFromTheQueueThroughAMerge() {
        String rows = """
                SELECT number AS id, concat('kind ', toString(number %% 7)) AS kind,
                    if(number %% 5 = 0, NULL, concat('https://shop.example/', toString(intHash32(number) %% 900))) AS url,
                    map('zone', toString(number %% 3), kind, toString(number)) AS tags
                FROM numbers(%d, %d)""";
        String digest = "SELECT count(), sum(cityHash64(id, kind, ifNull(url, '-'), toString(tags))) FROM ";
        Producer gateway = cluster.gateway();
        gateway.run("""
                CREATE TABLE local (id UInt64, kind LowCardinality(String), url Nullable(String), tags Map(String, String))
                ENGINE = ReplicatedMergeTree ORDER BY (kind, id);
                CREATE TABLE t AS local ENGINE = Distributed(my_cluster, {db}, local, id)""");
        for (int insert = 0; insert < 4; insert++) {
            gateway.run("INSERT INTO t " + rows.formatted(insert * 12_000, 12_000));
            if (insert % 2 == 1) {
                gateway.run("SYSTEM FLUSH DISTRIBUTED t");
            }
        }
        String expected = gateway.run(digest + "(" + rows.formatted(0, 48_000) + ")");

        assertThat(gateway.run(digest + "t")).isEqualTo(expected).startsWith("48000\t");
        gateway.run("OPTIMIZE TABLE local");
        assertThat(gateway.run(digest + "t")).isEqualTo(expected);
    }

    @Test
    void keepsRowsApartWhoseSumWouldOverflow() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE t (key UInt8, value UInt8) ENGINE = SummingMergeTree ORDER BY key;
                INSERT INTO t VALUES (1, 200), (2, 100); INSERT INTO t VALUES (1, 200), (2, 100); OPTIMIZE TABLE t""");

        assertThat(node.run("SELECT * FROM t")).isEqualTo("1\t200\n1\t200\n2\t200");
    }

    @Test
    void fillsAColumnThatOlderPartsLack() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE t (key UInt8) ENGINE = ReplicatedMergeTree ORDER BY key; INSERT INTO t VALUES (3), (1);
                ALTER TABLE t ADD COLUMN twice UInt16 DEFAULT key * 2; INSERT INTO t VALUES (2, 0); OPTIMIZE TABLE t""");

        assertThat(cluster.node(1, 2).run("SELECT * FROM t")).isEqualTo("1\t2\n2\t0\n3\t6");
    }

    @Test
    void optimizesOnlyTheNamedPartition() {
        Producer node = cluster.node(1, 1);
        node.run("""
                CREATE TABLE t (day UInt8, key UInt8) ENGINE = ReplicatedMergeTree PARTITION BY day ORDER BY key;
                INSERT INTO t VALUES (1, 1), (2, 1), (3, 1); INSERT INTO t VALUES (1, 2), (2, 2), (3, 2)""");

        cluster.gateway().run("OPTIMIZE TABLE t PARTITION 1 FINAL; OPTIMIZE TABLE t PARTITION ID '3'");

        assertThat(node.run("SELECT partition_id FROM system.parts WHERE database = '{db}' AND active ORDER BY 1"))
                .isEqualTo("1\n2\n2\n3");
    }

    @Test
    void aStopReachesTheReplicasThatShareThePartsAndLastsAsLongAsTheTable() {
        Producer node = cluster.node(1, 2);
        Producer peer = cluster.node(1, 1);
        node.run("""
                CREATE TABLE shared (key UInt8) ENGINE = ReplicatedMergeTree ORDER BY key;
                CREATE TABLE own (key UInt8) ENGINE = MergeTree ORDER BY key;
                SYSTEM STOP MERGES shared; SYSTEM STOP MERGES own; TRUNCATE TABLE own""");

        assertThat(peer.refusalOf("OPTIMIZE TABLE shared").code()).isEqualTo(ErrorCode.ABORTED);
        assertThat(node.refusalOf("OPTIMIZE TABLE own").code()).isEqualTo(ErrorCode.ABORTED);
        peer.run("OPTIMIZE TABLE own");
        cluster.node(2, 1).run("OPTIMIZE TABLE shared");
        node.run("DROP TABLE own; CREATE TABLE own (key UInt8) ENGINE = MergeTree ORDER BY key; OPTIMIZE TABLE own");

        cluster.gateway().run("SYSTEM START MERGES; OPTIMIZE TABLE shared");
    }

    @Test
    void mergesInTheBackgroundOnlyOnceStarted() {
        Producer node = cluster.node(2, 1);
        node.run("CREATE TABLE stopped (id UInt64) ENGINE = MergeTree ORDER BY id; CREATE TABLE running AS stopped;"
                + " SYSTEM STOP MERGES stopped");
        String merged = "system.parts WHERE database = '{db}' AND level > 0 AND table = ";
        // The stopped table has more parts, so it would be merged first.
        String inserts = "INSERT INTO stopped VALUES (1); INSERT INTO running VALUES (1);".repeat(10);
        node.run("INSERT INTO stopped VALUES (0)");

        await().until(() -> node.run(inserts).isEmpty() && node.count(merged + "'running'") > 0);
        assertThat(node.count(merged + "'stopped'")).isZero();

        node.run("SYSTEM START MERGES stopped");
        await().until(() -> node.count(merged + "'stopped'") > 0);
    }

    @Test
    void mergesPastPartsThatCannotBeMerged() {
        Producer node = cluster.node(3, 1);
        node.run("CREATE TABLE t (id UInt64) ENGINE = MergeTree ORDER BY id; INSERT INTO t VALUES (0);"
                + " ALTER TABLE t ADD COLUMN share UInt64 DEFAULT intDiv(100, id)");
        String merged = "system.parts WHERE database = '{db}' AND level > 0";

        // The first stretch holds the row whose default fails, and then rests.
        AtomicInteger id = new AtomicInteger();
        await().until(() -> node.run("INSERT INTO t (id) VALUES (" + id.incrementAndGet() + ")")
                        .isEmpty()
                && node.count(merged) > 0);

        assertThat(node.count("t")).isEqualTo(id.get() + 1);
    }
}
