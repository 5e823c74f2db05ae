package io.shardgate.e2e.goclients;

import static io.shardgate.e2e.goclients.TelemetryTables.LABELS;
import static io.shardgate.e2e.goclients.TelemetryTables.NANO;
import static io.shardgate.e2e.goclients.TelemetryTables.SECOND;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.goclients.GoDriver.Transport;
import io.shardgate.testkit.tcp.WireBlock;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The OpenTelemetry collector's exporter creates its tables through a gateway, and writes batches to them. */
class OpenTelemetryExporterTest {
    private static final String SAMPLES = "Samples Nested (Labels " + LABELS + ", At DateTime64(9), Level Float64)";
    private static final String BY_LABELS = "Labels, toUnixTimestamp64Nano(At)";
    private static final String BY_HASH = "toStartOfHour(At), cityHash64(Labels), At";

    /** @param sortKey its end. Versions of the exporter sort by the map or by its hash */
    private record MetricTable(String name, String columns, String sortKey, List<Object> values) {}

    private static final List<Object> SAMPLE_VALUES =
            List.of(List.of(Map.of("user", "ann"), Map.of()), List.of(NANO, NANO + 1), List.of(0.5, -1.0));
    private static final List<MetricTable> METRICS = List.of(
            new MetricTable("gauges", "Level Float64, " + SAMPLES, BY_LABELS, join(List.of(Double.NaN), SAMPLE_VALUES)),
            new MetricTable(
                    "sums",
                    "Level Float64, Mode Int32, OnlyGrows Boolean CODEC(Delta, ZSTD(1)), " + SAMPLES,
                    BY_HASH,
                    join(List.of(2.5, 2, true), SAMPLE_VALUES)),
            new MetricTable(
                    "summaries",
                    "Count UInt64 CODEC(Delta, ZSTD(1)), Sum Float64, Ranks Nested(Share Float64, Level Float64)",
                    BY_LABELS,
                    List.of(7, 9.5, List.of(0.5, 0.99), List.of(1.0, 4.0))),
            new MetricTable(
                    "histograms",
                    "Counts Array(UInt64), Edges Array(Float64), Min Float64, Max Float64, " + SAMPLES,
                    BY_HASH,
                    join(List.of(List.of(1, 0, 6), List.of(0.1, 1.0), 0.0, Double.POSITIVE_INFINITY), SAMPLE_VALUES)),
            new MetricTable(
                    "exponential_histograms",
                    "Scale Int32, Above Array(UInt64), Below Array(UInt64), " + SAMPLES,
                    BY_LABELS,
                    List.of(-3, List.of(4, 5), List.of(), List.of(), List.of(), List.of())));

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @ParameterizedTest
    @EnumSource(names = {"TCP_LZ4", "HTTP_LZ4"})
    void storesLogsAndSpans(Transport transport) throws IOException {
        try (GoDriver driver = start(transport)) {
            // The exporter sends its DDL at every start.
            for (int start = 0; start < 2; start++) {
                TelemetryTables.createLogs(driver, cluster.database());
                TelemetryTables.createSpans(driver, cluster.database());
            }
            assertRoundTrip(driver, "logs", TelemetryTables.LOG_COLUMNS, TelemetryTables.LOGS);
            assertRoundTrip(driver, "spans", TelemetryTables.SPAN_COLUMNS, TelemetryTables.SPANS);

            assertThat(driver.query("SELECT AtSecond, `__label_host.name` FROM " + quoted("logs") + " ORDER BY At"))
                    .containsExactly(SECOND + "\ta", SECOND + "\t", (SECOND + 90) + "\tb");
            assertThat(driver.query("SELECT Trace, min(Start), max(End) FROM " + quoted("trace_times") + " GROUP BY 1"))
                    .containsExactly("t1\t" + SECOND + "\t" + (SECOND + 3));
        }
        assertThat(cluster.gateway().run("SELECT At, Pairs, Marks.Name, Marks.Labels FROM spans WHERE Step = 'add'"))
                .isEqualTo("2096-10-02 07:06:40.000000001\t['user:ann']\t['locked','']\t[{'lock':'cart'},{}]");
    }

    @ParameterizedTest
    @EnumSource(names = {"TCP_LZ4", "HTTP_LZ4"})
    void storesEachKindOfMetric(Transport transport) throws IOException {
        try (GoDriver driver = start(transport)) {
            for (MetricTable table : METRICS) {
                driver.query("""
                        CREATE TABLE IF NOT EXISTS %s  (
                          At DateTime64(9) CODEC(Delta, ZSTD(1)), Metric LowCardinality(String), Labels %s, %s,
                          INDEX by_key mapKeys(Labels) TYPE bloom_filter(0.01) GRANULARITY 1
                        ) ENGINE = MergeTree()
                        TTL toDateTime(At) + toIntervalMinute(90)
                        PARTITION BY toDate(At)
                        ORDER BY (Metric, %s)
                        %s
                        """.formatted(
                                quoted(table.name()),
                                LABELS,
                                table.columns(),
                                table.sortKey(),
                                TelemetryTables.TABLE_SETTINGS));
                List<String> columns = driver.query("DESC TABLE " + quoted(table.name())).stream()
                        .map(row -> row.split("\t", 2)[0])
                        .toList();
                List<List<Object>> points = List.of(
                        join(List.of(NANO, "load", Map.of("core", "1")), table.values()),
                        join(List.of(NANO + 1, "load", Map.of()), table.values()));

                assertRoundTrip(driver, table.name(), columns, points);
            }
        }
    }

    /** The exporter connects to {@code default}, since its own database may not exist yet. */
    private GoDriver start(Transport transport) throws IOException {
        GoDriver driver = transport.connect(cluster.local().gateway(), "default", TelemetryTables.EXPORTER_SETTINGS);
        driver.query("CREATE DATABASE IF NOT EXISTS \"" + cluster.database() + "\" ");
        return driver;
    }

    private void assertRoundTrip(GoDriver driver, String table, List<String> columns, List<List<Object>> rows)
            throws IOException {
        driver.sendBatch(quoted(table), columns, rows).orThrow();

        assertThat(driver.query("SELECT " + String.join(", ", columns) + " FROM " + quoted(table) + " ORDER BY At"))
                .as(table)
                .isEqualTo(new WireBlock(columns, rows).lines());
    }

    private String quoted(String table) {
        return "\"" + cluster.database() + "\".\"" + table + "\"";
    }

    private static List<Object> join(List<Object> first, List<Object> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }
}
