package io.shardgate.e2e.views;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The simulation covers crashes and failovers. These tests cover the statement. */
class PopulateTest {
    private static final String COPY =
            "CREATE MATERIALIZED VIEW copy ENGINE = %s ORDER BY id POPULATE AS SELECT id FROM events_local";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @ValueSource(strings = {"MergeTree", "ReplicatedMergeTree"})
    void missesAndDoublesNoConcurrentInsert(String engine) {
        Producer gateway = cluster.gateway().inForeground();
        gateway.run("CREATE TABLE events_local (id UInt64) ENGINE = " + engine + " ORDER BY id;"
                + "CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)");
        AtomicLong nextId = new AtomicLong();
        AtomicBoolean isOver = new AtomicBoolean();

        Concurrently.run(3, task -> {
            while (task > 0 && !isOver.get()) {
                long first = nextId.getAndAdd(6);
                gateway.run(IdTable.insert("events", first, first + 6));
            }
            if (task == 0) {
                try {
                    await().until(() -> nextId.get() > 30);
                    gateway.run(COPY.formatted(engine));
                    long meanwhile = nextId.get();
                    await().until(() -> nextId.get() > meanwhile + 12);
                } finally {
                    isOver.set(true);
                }
            }
            return task;
        });

        assertThat(gateway.run("SELECT count(), uniqExact(id) FROM copy")).isEqualTo(nextId + "\t" + nextId);
        assertThat(cluster.node(2, 2).run("OPTIMIZE TABLE events_local FINAL; SELECT id FROM copy ORDER BY id"))
                .isEqualTo(cluster.node(2, 2).run("SELECT id FROM events_local ORDER BY id"));
    }

    @Test
    void runsTheQueryOnceOverAllPartsAndDropsARetryOfTheirRows() {
        Producer node = cluster.node(1, 1).with("deduplicate_blocks_in_dependent_materialized_views", 1);
        node.run("""
                CREATE TABLE t (id UInt8, odd UInt8 ALIAS id % 2) ENGINE = ReplicatedMergeTree PARTITION BY id ORDER BY id;
                INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3);
                CREATE MATERIALIZED VIEW v ENGINE = ReplicatedMergeTree ORDER BY odd POPULATE
                  AS SELECT odd, count() AS n FROM t GROUP BY odd;
                INSERT INTO t VALUES (3)""");

        assertThat(node.run("SELECT * FROM v ORDER BY odd")).isEqualTo("0\t1\n1\t2");
        assertThat(
                        node.run(
                                "TRUNCATE TABLE v; CREATE MATERIALIZED VIEW IF NOT EXISTS v ENGINE = Log POPULATE AS SELECT id FROM t; SELECT count() FROM v"))
                .isEqualTo("0");
    }

    @Test
    void aQueryThatFailsOnOneShardLeavesNoView() {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.create(gateway);
        gateway.run(IdTable.insert("events", 0, 6));

        assertThat(gateway.refusalOf("CREATE MATERIALIZED VIEW shares ENGINE = ReplicatedMergeTree ORDER BY id"
                        + " POPULATE AS SELECT id, intDiv(100, id) AS share FROM events_local"))
                .hasMessageContainingAll("Populating", "Division by zero");
        assertThat(gateway.run("OPTIMIZE TABLE events_local FINAL; EXISTS shares"))
                .isEqualTo("0");
        assertThat(gateway.refusalOf("CREATE MATERIALIZED VIEW v TO events POPULATE AS SELECT id FROM events_local"))
                .hasMessageContaining("both TO and POPULATE");
    }

    @Test
    @Tag("slow")
    void aShardThatWasDownAddsItsRowsOnceItIsBack() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.inForeground().run(IdTable.insert("events", 0, 6));
        cluster.stopShard(2);

        assertThat(gateway.refusalOf(COPY.formatted("ReplicatedMergeTree"))).hasMessageContaining("IF NOT EXISTS");
        gateway.run(IdTable.insert("events", 6, 12));
        cluster.startShard(2);
        gateway.run(COPY.formatted("ReplicatedMergeTree").replace("VIEW", "VIEW IF NOT EXISTS"));

        assertThat(gateway.run("SYSTEM FLUSH DISTRIBUTED events; SELECT count(), uniqExact(id) FROM copy"))
                .isEqualTo("12\t12");
    }
}
