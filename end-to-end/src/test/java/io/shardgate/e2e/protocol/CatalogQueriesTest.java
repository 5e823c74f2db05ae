package io.shardgate.e2e.protocol;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What clients ask of the database {@code system} as they connect. */
class CatalogQueriesTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void everyListedSystemTableExistsAndHasItsListedColumns() {
        for (Producer server : List.of(cluster.gateway(), cluster.node(1, 1))) {
            List<String> tables = server.run("SHOW TABLES FROM system").lines().toList();

            assertThat(tables).isSorted().doesNotHaveDuplicates().contains("functions", "numbers", "parts", "settings");
            for (String table : tables) {
                assertThat(server.run("EXISTS system." + table)).isEqualTo("1");
                assertThat(server.run("SELECT * FROM system." + table + " LIMIT 0 FORMAT TSVWithNames")
                                .replace('\t', '\n'))
                        .isEqualTo(server.run("SELECT name FROM system.columns WHERE database = 'system' AND table = '"
                                + table + "' ORDER BY position"));
            }
        }
    }

    @Test
    void clickHouseClientFindsWordsToCompleteInEachTable() {
        Producer gateway = cluster.gateway();
        gateway.run("CREATE TABLE teapots (spout String) ENGINE = Null");
        Stream<String> names = Stream.of(
                        "functions table_engines formats table_functions data_type_families settings",
                        "merge_tree_settings databases tables dictionaries columns")
                .flatMap(tables -> Stream.of(tables.split(" ", -1)))
                .map(table -> "SELECT DISTINCT name FROM system." + table + " LIMIT 10000");
        Stream<String> others = Stream.of(
                "SELECT keyword AS name FROM system.keywords",
                "SELECT cluster AS name FROM system.clusters",
                "SELECT macro AS name FROM system.macros",
                "SELECT policy_name AS name FROM system.storage_policies",
                "SELECT message AS name FROM system.warnings",
                "SELECT concat(f.name, c.name) AS name FROM system.functions AS f"
                        + " CROSS JOIN system.aggregate_function_combinators AS c WHERE is_aggregate");
        String union = Stream.concat(names, others)
                .map(query -> "SELECT * FROM viewIfPermitted(" + query + " ELSE null('name String'))")
                .collect(joining(" UNION ALL "));

        assertThat(gateway.run("SELECT DISTINCT arrayJoin(extractAll(name, '[\\\\w_]{2,}')) AS word FROM (" + union
                                + ") WHERE notEmpty(word)")
                        .lines())
                .contains("cityHash64", "sumIf", "ReplicatedSummingMergeTree", "JSONEachRow", "numbers", "UInt256")
                .contains("max_block_size", "index_granularity", "PREWHERE", "my_cluster", "teapots", "spout");
    }

    @Test
    void aCurrentClickHouseClientFindsThemInOneTable() {
        Producer gateway = cluster.gateway();
        gateway.run("CREATE TABLE teapots (spout String) ENGINE = Null");

        assertThat(gateway.run("""
                        SELECT word FROM system.completions WHERE context IN ('function', 'keyword')
                        UNION ALL SELECT word FROM (
                          SELECT word, ROW_NUMBER() OVER (PARTITION BY context ORDER BY word) AS place
                          FROM (SELECT DISTINCT word, context FROM system.completions WHERE context IN ('table', 'column'))
                        ) WHERE place <= 10000""").lines())
                .contains("cityHash64", "PREWHERE", "teapots", "spout")
                .doesNotContain("JSONEachRow");
    }

    @Test
    void viewIfPermittedHidesOnlyADenial() {
        Producer gateway = cluster.gateway();

        assertThat(gateway.refusalOf("SELECT * FROM viewIfPermitted(SELECT x FROM absent ELSE null('x UInt8'))")
                        .code())
                .isEqualTo(ErrorCode.UNKNOWN_TABLE);
        assertThat(gateway.refusalOf("SELECT * FROM viewIfPermitted(SELECT 1 AS x ELSE null('x String'))"))
                .hasMessageContaining("x UInt8, but those after ELSE are x String");
    }
}
