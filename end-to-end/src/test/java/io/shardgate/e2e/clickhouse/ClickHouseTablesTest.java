package io.shardgate.e2e.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Sends the same rows through the gateway and through ClickHouse's own Distributed table, into twin tables in the shapes
 * that telemetry and analytics projects use. Every shard must end up with the same rows in both.
 */
@Tag("slow")
class ClickHouseTablesTest {
    private static final String WINDOW = " SETTINGS " + ClickHouseCluster.WINDOW;
    private static final List<String> TWINS = List.of("ours", "theirs");

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    @Test
    void spansWithNestedMapsJsonAndAnIndexView() {
        create("""
                CREATE TABLE @_local (
                    began DateTime64(9) CODEC(Delta, ZSTD), trace FixedString(4), span UUID, size UInt128,
                    service LowCardinality(String), peer LowCardinality(Nullable(String)), took Float32,
                    labels Map(LowCardinality(String), String), marks Nested(at DateTime64(3), what String, n Int8),
                    level Nullable(Enum8('low' = 1, 'high' = 2)), host IPv6, cost Decimal(20, 4), failed Bool,
                    body JSON(max_dynamic_paths = 8, code UInt16), place Tuple(x Int32, y Nullable(String)),
                    `route$$name` String MATERIALIZED labels['route'], words Array(String) MATERIALIZED tokens(service),
                    extra Variant(String, UInt8), loose Dynamic, millis Float64 ALIAS took * 1000,
                    INDEX by_label mapKeys(labels) TYPE bloom_filter, PROJECTION by_host (SELECT count() GROUP BY host))
                ENGINE = MergeTree PARTITION BY toDate(began) ORDER BY (service, began)
                TTL toDateTime(began) + INTERVAL 50 YEAR""" + WINDOW, """
                CREATE TABLE @_ranges (trace FixedString(4), first SimpleAggregateFunction(min, DateTime64(9)),
                    spans AggregateFunction(uniqExact, UUID)) ENGINE = AggregatingMergeTree ORDER BY trace""" + WINDOW, """
                CREATE MATERIALIZED VIEW @_view TO @_ranges AS
                SELECT trace, min(began) AS first, uniqExactState(span) AS spans FROM @_local GROUP BY trace""", distributed("cityHash64(trace)"));
        insert(row -> """
                {"began":"2024-05-0%2$d 10:00:00.%1$09d","trace":"t%1$03d","span":"00000000-0000-4000-8000-%1$012d",\
                "size":"18446744073709551616%1$d","service":"shop front %2$d","took":0.%1$d,"labels":{"route":"/%1$d"},\
                "marks.at":["2024-05-01 00:00:00"],"marks.what":["retry"],"marks.n":[-1],"host":"::%1$d","cost":%1$d.25,\
                "body":{"code":%1$d,"deep":{"list":[1,2]}},"place":{"x":-%1$d}%3$s}""".formatted(
                        row, 1 + row % 3, row % 2 == 0 ? "" : ",\"peer\":\"db\",\"level\":\"high\",\"failed\":true"));
        assertSame("SELECT *, `route$$name`, words FROM @_local ORDER BY began");
        assertSame("SELECT trace, min(first), uniqExactMerge(spans) FROM @_ranges GROUP BY trace ORDER BY trace");
    }

    @Test
    void eventsThatOmitDifferentDefaultsInEachRow() {
        create("""
                CREATE TABLE @_local (
                    id UInt32, url String, site String DEFAULT domain(url), owner UInt64 DEFAULT cityHash64(site),
                    sound LowCardinality(String) DEFAULT soundex(site), parts Array(String) DEFAULT splitByChar('/', url),
                    score Nullable(Int32) DEFAULT -id, version UInt32, CONSTRAINT known CHECK soundex(url) != '?')
                ENGINE = ReplacingMergeTree ORDER BY id % 40""" + WINDOW + ", optimize_row_order = 0", distributed("owner"));
        List<String> optional = List.of(",\"site\":\"given\"", ",\"sound\":\"\"", ",\"parts\":[]", ",\"score\":null");
        insert(row -> "{\"id\":%d,\"url\":\"https://s%d.example/p\",\"version\":%1$d%s}"
                .formatted(
                        row,
                        row % 7,
                        IntStream.range(0, optional.size())
                                .filter(i -> (row >> i & 1) == 1)
                                .mapToObj(optional::get)
                                .collect(joining())));
        assertSame("SELECT * FROM @_local FINAL ORDER BY id");
    }

    @Test
    void aNullTableThatFansOutAndADistributedTableWithDefaultsOfItsOwn() {
        create(
                "CREATE TABLE @_local (id UInt32, origin String DEFAULT 'local', sign Int8 DEFAULT 1, n UInt16) ENGINE = Null",
                """
                CREATE MATERIALIZED VIEW @_visits ENGINE = CollapsingMergeTree(sign) ORDER BY id""" + WINDOW + " AS SELECT id, origin, sign FROM @_local",
                """
                CREATE MATERIALIZED VIEW @_totals ENGINE = SummingMergeTree ORDER BY origin""" + WINDOW + " AS SELECT origin, sum(n) AS n FROM @_local GROUP BY origin",
                """
                CREATE TABLE @ (id UInt32, origin LowCardinality(String) DEFAULT concat('edge', toString(id % 2)), n UInt8,
                    bucket UInt64 MATERIALIZED intHash64(id)) ENGINE = Distributed(my_cluster, {db}, @_local, bucket)""");
        insert(row -> "{\"id\":%d,\"n\":%1$d%s}".formatted(row, row % 5 == 0 ? ",\"origin\":\"sent\"" : ""));
        assertSame("SELECT * FROM @_visits ORDER BY id");
        assertSame("SELECT * FROM @_totals FINAL ORDER BY origin");
    }

    @Test
    void ephemeralInputsAndDefaultsFromTheClock() {
        create("""
                CREATE TABLE @_local (id UInt32, raw String EPHEMERAL '{"k":-1}', k Int64 DEFAULT JSONExtractInt(raw, 'k'),
                    stored DateTime64(3) MATERIALIZED now64(), day Date DEFAULT toDate(stored), nonce UUID DEFAULT generateUUIDv7())
                ENGINE = MergeTree PARTITION BY day ORDER BY id""" + WINDOW, distributed("id"));
        insert(
                "@ (id, raw)",
                row -> "{\"id\":%d%s}".formatted(row, row % 2 == 0 ? "" : ",\"raw\":\"{\\\"k\\\":" + row + "}\""));
        assertSame(
                "SELECT id, k, day = toDate(stored), stored > now() - 600, notEmpty(nonce) FROM @_local ORDER BY id");
    }

    @Test
    void aTableTakesRowsOnceTheRefusalsAlterHasRun() {
        cluster.onEachServer("CREATE TABLE t_local (id UInt32) ENGINE = MergeTree ORDER BY id");
        cluster.onEachServer(distributed("id").replace("@", "t"));
        String refusal = cluster.gateway().refusalOf("INSERT INTO t VALUES (1)").message();
        cluster.onEachServer(refusal.replaceAll("(?s).*(ALTER TABLE .* = \\d+).*", "$1"));
        cluster.gateway().inForeground().run("INSERT INTO t VALUES (1)");

        cluster.onEachServer("ALTER TABLE t_local ADD COLUMN note String");
        cluster.onEachServer("ALTER TABLE t ADD COLUMN note String");
        cluster.gateway().inForeground().run("INSERT INTO t FORMAT JSONEachRow {\"id\":4,\"note\":\"new\"}");
        assertThat(cluster.shard(2).run("SELECT * FROM t_local ORDER BY id")).isEqualTo("1\t\n4\tnew");
    }

    private static String distributed(String key) {
        return "CREATE TABLE @ AS @_local ENGINE = Distributed(my_cluster, {db}, @_local, " + key + ")";
    }

    /** Runs each statement for both twins, whose name takes the place of {@code @}. */
    private void create(String... statements) {
        TWINS.forEach(twin -> Stream.of(statements).forEach(sql -> cluster.onEachServer(sql.replace("@", twin))));
    }

    private void insert(IntFunction<String> row) {
        insert("@", row);
    }

    private void insert(String target, IntFunction<String> row) {
        byte[] rows =
                IntStream.range(0, 100).mapToObj(row).collect(joining("\n")).getBytes(UTF_8);
        cluster.shard(1)
                .inForeground()
                .with("prefer_localhost_replica", 0)
                .with("async_insert", 0)
                .insert(target.replace("@", "theirs"), "JSONEachRow", rows);
        cluster.gateway().insert(target.replace("@", "ours"), "JSONEachRow", rows);
        cluster.gateway().run("SYSTEM FLUSH DISTRIBUTED ours");
    }

    private void assertSame(String query) {
        for (int shard = 1; shard <= ClickHouseCluster.SHARDS; shard++) {
            assertThat(cluster.shard(shard).run(query.replace("@", "ours")))
                    .isNotEmpty()
                    .isEqualTo(cluster.shard(shard).run(query.replace("@", "theirs")));
        }
    }
}
