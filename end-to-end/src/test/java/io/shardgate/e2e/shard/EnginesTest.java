package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ShardgateException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The collapsing engines behind a gateway. The rows of each table go to one shard. */
class EnginesTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            x Int8                     | CollapsingMergeTree(x)             | 0                | 117
            x Int8                     | VersionedCollapsingMergeTree(x, k) | 2                | 117
            x UInt8                    | ReplacingMergeTree(k, x)           | 2                | 117
            x SimpleAggregateFunction(sumMap, Tuple(Array(UInt8), Array(UInt64))) | AggregatingMergeTree | ([1, 2], [1]) | 36
            """)
    void aValueThatNoMergeCouldUseIsRefusedBeforeTheAck(String column, String engine, String value, int code) {
        Producer gateway = create(column, engine);

        ShardgateException refusal = gateway.refusalOf("INSERT INTO t VALUES (1, " + value + ")");

        assertThat(refusal.code().number()).isEqualTo(code);
        assertThat(refusal).hasMessageContainingAll("Row 1", "x = ");
    }

    @Test
    void queuedInsertsCollapseInTheirOrderAndMayLeaveNothing() {
        Producer gateway = create("v UInt8, sign Int8", "CollapsingMergeTree(sign)");
        gateway.run("""
                INSERT INTO t VALUES (1, 1, 1); INSERT INTO t VALUES (1, 1, -1), (1, 2, 1);
                INSERT INTO t VALUES (2, 1, 1), (2, 1, -1); SYSTEM FLUSH DISTRIBUTED t""");
        assertThat(gateway.run("SELECT * FROM t FINAL")).isEqualTo("1\t2\t1");

        gateway.run("INSERT INTO t VALUES (1, 2, -1); SYSTEM FLUSH DISTRIBUTED t; OPTIMIZE TABLE stored FINAL");

        assertThat(gateway.count("t")).isZero();
    }

    @Test
    void withoutOptimizeOnInsertRowsWaitForAMerge() {
        Producer gateway = create("n SimpleAggregateFunction(sum, UInt64)", "AggregatingMergeTree");
        gateway.with("optimize_on_insert", 0).run("INSERT INTO t VALUES (1, 1), (1, 2); SYSTEM FLUSH DISTRIBUTED t");
        assertThat(gateway.run("SELECT n FROM t")).isEqualTo("1\n2");

        gateway.run("OPTIMIZE TABLE stored FINAL");

        assertThat(gateway.run("SELECT n FROM t")).isEqualTo("3");
    }

    @Test
    void insertsThatCollapseToTheSameRowsAreNotDuplicates() {
        create("n SimpleAggregateFunction(sum, UInt64)", "AggregatingMergeTree");
        Producer node = cluster.node(1, 1);

        node.run(
                "INSERT INTO stored VALUES (1, 1), (1, 2); INSERT INTO stored VALUES (1, 3); INSERT INTO stored VALUES (1, 3)");

        assertThat(node.run("SELECT n FROM stored FINAL")).isEqualTo("6");
    }

    @Test
    void statesGoThroughTheQueueAndASummingTableMergesThem() {
        Producer gateway = create("n UInt64, users AggregateFunction(uniq, String)", "SummingMergeTree");
        String insert =
                "INSERT INTO t SELECT 1, count(), uniqStateIf(toLowCardinality(toString(number)), number > 0) FROM numbers(%d);";

        gateway.run(
                insert.formatted(3) + insert.formatted(5) + "SYSTEM FLUSH DISTRIBUTED t; OPTIMIZE TABLE stored FINAL");

        assertThat(gateway.run("SELECT n, finalizeAggregation(users) FROM t")).isEqualTo("8\t4");
    }

    @Test
    void aTableThatIsMadeFromAQueryKeepsSimpleAggregates() {
        Producer gateway = create("n SimpleAggregateFunction(sum, UInt64)", "AggregatingMergeTree");

        gateway.run(
                "CREATE TABLE copy ENGINE = AggregatingMergeTree ORDER BY k AS SELECT k, n, minSimpleState(k) AS low FROM t GROUP BY k, n");

        assertThat(gateway.run("SHOW CREATE TABLE copy"))
                .contains("n SimpleAggregateFunction(sum, UInt64)", "low SimpleAggregateFunction(min, UInt8)");
    }

    private Producer create(String columns, String engine) {
        Producer gateway = cluster.gateway();
        gateway.run("CREATE TABLE stored (k UInt8, " + columns + ") ENGINE = Replicated" + engine + " ORDER BY k;"
                + " CREATE TABLE t AS stored ENGINE = Distributed(my_cluster, {db}, stored, k * 0)");
        return gateway;
    }
}
