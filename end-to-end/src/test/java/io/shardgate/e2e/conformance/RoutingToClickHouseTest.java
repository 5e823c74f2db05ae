package io.shardgate.e2e.conformance;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import java.io.IOException;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** The routing cases through a gateway in front of ClickHouse, and their keys beside ClickHouse's own routing. */
@Tag("slow")
class RoutingToClickHouseTest {
    private static final Pattern COLUMNS = Pattern.compile("ON CLUSTER my_cluster \\((.*)\\) ENGINE");
    private static final Pattern KEY = Pattern.compile("Distributed\\(my_cluster, \\{db}, \\w+, (.*)\\)$");
    private static final int ROWS = 1000;

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    /** Each pair of columns and key that ClickHouse accepts. A random key has no one place for a row. */
    static Stream<Arguments> keys() throws IOException {
        return Case.ofRouting().stream()
                .filter(each -> !each.steps().get(1).has("error"))
                .flatMap(each -> {
                    Matcher columns = COLUMNS.matcher(Case.sqlOf(each.steps().get(0)));
                    Matcher key = KEY.matcher(Case.sqlOf(each.steps().get(1)));
                    assertThat(columns.find()).as(each.name()).isTrue();
                    return key.results().map(found -> List.of(found.group(1), columns.group(1)));
                })
                .filter(pair -> !pair.contains("rand()"))
                .distinct()
                .map(pair -> Arguments.of(pair.toArray()));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("io.shardgate.e2e.conformance.Case#ofRouting")
    void givesTheExpectedResults(Case each) {
        for (JsonNode step : each.steps()) {
            String sql = Case.sqlOf(step);
            if (sql.contains(" ON CLUSTER ")) {
                sql = forOneServer(sql);
                // The gateway passes the statement to the first server.
                for (int shard = 2; shard <= ClickHouseCluster.SHARDS; shard++) {
                    Case.check(step, sql, cluster.shard(shard));
                }
            }
            Case.check(step, sql, cluster.gateway());
        }
    }

    @ParameterizedTest(name = "{0} of {1}")
    @MethodSource("keys")
    void putsEveryRowWhereClickHousesDistributedTableDoes(String key, String columns) {
        cluster.createTables("ours", columns, key);
        cluster.createTables("theirs", columns, key);
        Producer clickHouse = cluster.shard(1).inForeground();
        byte[] rows = clickHouse
                .runForBytes("SELECT * FROM generateRandom('%s', 1, 80) LIMIT %d FORMAT RowBinary"
                        .formatted(columns.replaceAll(" DEFAULT [^,]*", ""), ROWS))
                .getBytes(ISO_8859_1);

        clickHouse.insert("theirs", "RowBinary", rows);
        cluster.gateway().insert("ours", "RowBinary", rows);
        cluster.gateway().run("SYSTEM FLUSH DISTRIBUTED ours");

        assertThat(clickHouse.count("ours")).isEqualTo(ROWS);
        assertThat(rowsOfEachShard("ours_local")).isEqualTo(rowsOfEachShard("theirs_local"));
    }

    private List<String> rowsOfEachShard(String table) {
        return IntStream.rangeClosed(1, ClickHouseCluster.SHARDS)
                .mapToObj(shard -> cluster.shard(shard).runForBytes("SELECT * FROM " + table + " ORDER BY ALL"))
                .toList();
    }

    /** These servers have neither {@code ON CLUSTER} nor replication, and a plain table needs a window. */
    private static String forOneServer(String ddl) {
        return ddl.replace(" ON CLUSTER my_cluster", "")
                .replaceFirst("Replicated(MergeTree .*)", "$1 SETTINGS " + ClickHouseCluster.WINDOW);
    }
}
