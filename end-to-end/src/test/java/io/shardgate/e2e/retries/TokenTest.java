package io.shardgate.e2e.retries;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokenTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        MergeTree ORDER BY id                                                       | insert_deduplicate=1                        | 1
        MergeTree ORDER BY id                                                       | async_insert=1                              | 1
        ReplicatedMergeTree ORDER BY id                                             | async_insert=1                              | 1
        ReplicatedMergeTree ORDER BY id                                             | async_insert=1, async_insert_deduplicate=0  | 2
        ReplicatedMergeTree ORDER BY id                                             | insert_deduplicate=0                        | 2
        ReplicatedMergeTree ORDER BY id SETTINGS replicated_deduplication_window=0  | insert_deduplicate=1                        | 2
        MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window=0        | insert_deduplicate=1                        | 2
        """)
    void countsUnlessDeduplicationIsTurnedOff(String engine, String settings, int copies) {
        IdTable.create(cluster.gateway(), engine);
        String insert = "INSERT INTO %s SETTINGS async_insert_busy_timeout_ms=1, " + settings + " VALUES (%d);";

        cluster.gateway()
                .withToken("a")
                .run(insert.formatted("events", 0).repeat(2) + "SYSTEM FLUSH DISTRIBUTED events");
        cluster.node(2, 1)
                .withToken("b")
                .run(insert.formatted("events_local", 1).repeat(2));

        assertThat(IdTable.idsAt(cluster.node(1, 2))).hasSize(copies);
        assertThat(IdTable.idsAt(cluster.node(2, 1))).hasSize(copies);
    }

    @Test
    void countsWhetherOrNotEachTryIsAsynchronous() {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.createDeduplicating(gateway);

        gateway.withToken("a")
                .run("INSERT INTO events VALUES (0); INSERT INTO events SETTINGS async_insert=1 VALUES (0)");
        gateway.withToken("b")
                .run("INSERT INTO events SETTINGS async_insert=1 VALUES (1); INSERT INTO events VALUES (1)");

        IdTable.assertStoredOnce(cluster, 2);
    }

    @ParameterizedTest
    @CsvSource({
        "Null, ''",
        "Null, SET deduplicate_blocks_in_dependent_materialized_views = 1;",
        "MergeTree ORDER BY id, SET deduplicate_blocks_in_dependent_materialized_views = 1;"
    })
    void countsInTheViewsOfATableWithoutAWindow(String engine, String settings) {
        Producer gateway = cluster.gateway().inForeground();
        IdTable.create(gateway, engine);
        gateway.run("CREATE MATERIALIZED VIEW copy ENGINE = MergeTree ORDER BY id AS SELECT id FROM events_local");

        gateway.withToken("a").run(settings + "INSERT INTO events VALUES (0); INSERT INTO events VALUES (0)");

        assertThat(gateway.count("copy")).isEqualTo(1);
    }
}
