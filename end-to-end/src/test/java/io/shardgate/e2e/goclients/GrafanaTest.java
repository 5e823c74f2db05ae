package io.shardgate.e2e.goclients;

import static io.shardgate.e2e.goclients.TelemetryTables.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.goclients.GoDriver.Transport;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The kinds of query that Grafana's data source builds, with its macros expanded. */
class GrafanaTest {
    private static final String RANGE =
            "%1$s >= toDateTime(" + SECOND + ") AND %1$s <= fromUnixTimestamp64Milli(" + (SECOND + 600) * 1000 + ")";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @EnumSource(names = {"TCP_LZ4", "HTTP_GZIP"})
    void theEditorFindsTheSchemaAndRunsItsQueries(Transport transport) throws IOException {
        String database = cluster.database();
        try (GoDriver exporter =
                transport.connect(cluster.local().gateway(), database, TelemetryTables.EXPORTER_SETTINGS)) {
            TelemetryTables.createLogs(exporter, database);
            TelemetryTables.createSpans(exporter, database);
            exporter.sendBatch("logs", TelemetryTables.LOG_COLUMNS, TelemetryTables.LOGS)
                    .orThrow();
            exporter.sendBatch("spans", TelemetryTables.SPAN_COLUMNS, TelemetryTables.SPANS)
                    .orThrow();
        }
        try (GoDriver grafana = transport.connect(
                cluster.local().gateway(), database, Map.of("limit", "1000000", "max_execution_time", "65"))) {
            assertFindsTheSchema(grafana, database);
            assertSuggestsFilters(grafana);
            assertShowsLogs(grafana, database);
            assertShowsATrace(grafana);
        }
    }

    private static void assertFindsTheSchema(GoDriver grafana, String database) throws IOException {
        assertThat(grafana.query("SELECT version()")).singleElement().asString().startsWith("26.7.");
        assertThat(grafana.query("SHOW DATABASES")).contains(database, "system");
        assertThat(grafana.query("SHOW TABLES FROM \"" + database + "\""))
                .containsExactly("fill_trace_times", "logs", "spans", "trace_times");
        assertThat(grafana.query("SHOW TABLES FROM \"system\"")).contains("functions", "parts");
        assertThat(grafana.query("DESC TABLE \"" + database + "\".\"spans\""))
                .anyMatch(row -> row.startsWith("Marks.Name\tArray(LowCardinality(String))\t"));
        assertThat(grafana.query("SELECT name, type, table FROM system.columns WHERE database IN ('" + database + "')"))
                .contains("Rank\tUInt8\tlogs", "End\tDateTime\ttrace_times");
        assertThat(grafana.query("""
                SELECT name, is_aggregate, case_insensitive, alias_to, origin, description, syntax, arguments,
                  returned_value, examples, categories FROM system.functions LIMIT 10000""")).map(String::strip).contains("sum\t1\t1\t\t0", "lcase\t0\t1\tlower\t0");
    }

    private static void assertSuggestsFilters(GoDriver grafana) throws IOException {
        assertThat(
                        grafana.query(
                                "SELECT DISTINCT arrayJoin(mapKeys(\"Labels\")) as keys FROM (SELECT \"Labels\" FROM logs LIMIT 9)"))
                .containsExactly("host.name");
        assertThat(grafana.query(
                        "SELECT DISTINCT \"Labels\"['host.name'] FROM logs WHERE mapContains(\"Labels\", 'host.name')"))
                .containsExactlyInAnyOrder("a", "b");
        assertThat(grafana.query("SELECT DISTINCT \"App\" FROM logs WHERE \"App\" IS NOT NULL LIMIT 1000"))
                .containsExactlyInAnyOrder("cart", "pay");
    }

    private static void assertShowsLogs(GoDriver grafana, String database) throws IOException {
        String lines = "SELECT Line as \"body\", Labels as \"labels\" FROM logs WHERE ( " + RANGE.formatted("At")
                + " ) AND ( body LIKE '%e%' ) ORDER BY (AtSecond, At) DESC LIMIT 1000";
        assertThat(grafana.query(lines)).containsExactly("Card refusée\t{host.name=b}", "Added a tea\t{host.name=a}");
        assertThat(grafana.send(lines, Map.of("limit", "1")).rows()).containsExactly("Card refusée\t{host.name=b}");
        assertThat(grafana.query(lines + " settings additional_table_filters={'" + database
                        + ".logs' : ' Labels[\\'host.name\\'] = \\'a\\' '}"))
                .containsExactly("Added a tea\t{host.name=a}");
        assertThat(grafana.query("""
                SELECT toStartOfInterval(toDateTime(At), INTERVAL 20 second) as "time", count(*),
                  sum(multiSearchAny(toString("Level"), ['error', 'ERROR'])) as error
                FROM logs WHERE ( %s ) GROUP BY time ORDER BY time ASC""".formatted(RANGE.formatted("time"))))
                .containsExactly(SECOND + "\t2\t0", (SECOND + 80) + "\t1\t1");
    }

    private static void assertShowsATrace(GoDriver grafana) throws IOException {
        List<String> spans = grafana.query("""
                WITH 't1' as wanted, (SELECT min(Start) FROM trace_times WHERE Trace = wanted) as began,
                  (SELECT max(End) + 1 FROM trace_times WHERE Trace = wanted) as ended
                SELECT "Trace" as id, multiply("Nanos", 0.000001) as duration, if("Step" IN ('charge'), 2, 0),
                  arrayMap(key -> map('k', key, 'v', "Labels"[key]), mapKeys("Labels")) as tags,
                  arrayMap((name, timestamp, labels) ->
                      tuple(name, toString(toUnixTimestamp64Milli(timestamp)), arrayMap(key -> map(key, labels[key]), mapKeys(labels)))
                        ::Tuple(name String, timestamp String, fields Array(Map(String, String))),
                    "Marks".Name, "Marks".At, "Marks".Labels) AS references
                FROM spans WHERE id = wanted AND "At" >= began AND "At" <= ended ORDER BY At""");

        assertThat(spans)
                .containsExactly(
                        "t1\t2.0\t0\t[{k=user, v=ann}]\t[[locked, 4000000000000, [{lock=cart}]], [, 4000000000007, []]]",
                        "t1\t0.5\t2\t[]\t[]");
    }
}
