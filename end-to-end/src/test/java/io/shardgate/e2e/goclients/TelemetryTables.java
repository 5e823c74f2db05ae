package io.shardgate.e2e.goclients;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Tables of logs and spans that use each construct of the OpenTelemetry exporter's default tables. */
final class TelemetryTables {
    /** The exporter asks for asynchronous inserts, and the driver turns the exporter's timeout into a setting. */
    static final Map<String, String> EXPORTER_SETTINGS = Map.of("async_insert", "true", "max_execution_time", "60");

    static final String LABELS = "Map(LowCardinality(String), String)";
    static final String TABLE_SETTINGS = "SETTINGS index_granularity = 8192, ttl_only_drop_parts = 1";

    /** 2096-10-02 07:06:40 UTC, so that no TTL is due. */
    static final long SECOND = 4_000_000_000L;

    static final long NANO = SECOND * 1_000_000_000;

    static final List<String> LOG_COLUMNS = List.of("At", "App", "Level", "Rank", "Line", "Labels");
    static final List<List<Object>> LOGS = List.of(
            List.of(NANO + 1, "cart", "INFO", 9, "Added a tea", Map.of("host.name", "a")),
            List.of(NANO + 2, "cart", "", 0, "", Map.of()),
            List.of(NANO + 90_000_000_000L, "pay", "ERROR", 17, "Card refusée", Map.of("host.name", "b")));

    static final List<String> SPAN_COLUMNS =
            List.of("At", "Trace", "App", "Step", "Nanos", "Labels", "Marks.At", "Marks.Name", "Marks.Labels");
    static final List<List<Object>> SPANS = List.of(
            List.of(
                    NANO + 1,
                    "t1",
                    "cart",
                    "add",
                    2_000_000,
                    Map.of("user", "ann"),
                    List.of(NANO + 5, NANO + 7_000_000),
                    List.of("locked", ""),
                    List.of(Map.of("lock", "cart"), Map.of())),
            List.of(NANO + 3_000_000_000L, "t1", "pay", "charge", 500_000, Map.of(), List.of(), List.of(), List.of()),
            List.of(NANO + 4_000_000_000L, "", "pay", "idle", 0, Map.of(), List.of(), List.of(), List.of()));

    private TelemetryTables() {}

    static void createLogs(GoDriver driver, String database) throws IOException {
        driver.query("""
                CREATE TABLE IF NOT EXISTS `%1$s`.`logs`  (
                  `At` DateTime64(9) CODEC(Delta(8), ZSTD(1)),
                  `AtSecond` DateTime DEFAULT toDateTime(At),
                  `App` LowCardinality(String) CODEC(ZSTD(1)),
                  `Level` LowCardinality(String),
                  `Rank` UInt8,
                  `Line` String CODEC(ZSTD(1)),
                  `Labels` %2$s CODEC(ZSTD(1)),
                  `__label_host.name` LowCardinality(String) MATERIALIZED Labels['host.name'] CODEC(ZSTD(1)),
                  INDEX by_key mapKeys(Labels) TYPE text(tokenizer = 'array'),
                  INDEX by_value mapValues(Labels) TYPE bloom_filter(0.01) GRANULARITY 1,
                  INDEX by_word lower(Line) TYPE text(tokenizer = 'splitByNonAlpha'),
                  INDEX by_token Line TYPE tokenbf_v1(32768, 3, 0) GRANULARITY 8
                ) ENGINE = MergeTree()
                PARTITION BY toDate(At)
                ORDER BY (toStartOfFiveMinutes(At), App, At)
                TTL toDateTime(At) + toIntervalDay(3)
                %3$s
                """.formatted(database, LABELS, TABLE_SETTINGS));
    }

    /** Also creates {@code trace_times}, and the view that fills it. */
    static void createSpans(GoDriver driver, String database) throws IOException {
        driver.query("""
                CREATE TABLE IF NOT EXISTS "%1$s"."spans"  (
                  At DateTime64(9) CODEC(Delta, ZSTD(1)),
                  Trace String,
                  App LowCardinality(String),
                  Step LowCardinality(String),
                  Nanos UInt64 CODEC(T64, ZSTD(3)),
                  Labels %2$s,
                  Marks Nested (At DateTime64(9), Name LowCardinality(String), Labels %2$s) CODEC(ZSTD(1)),
                  Pairs Array(String) ALIAS arrayMap(p -> concat(p.1, ':', p.2), CAST(Labels, 'Array(Tuple(String, String))')),
                  INDEX by_pair Pairs TYPE text(tokenizer = 'array'),
                  INDEX by_length Nanos TYPE minmax GRANULARITY 1
                ) ENGINE = MergeTree()
                PARTITION BY toDate(At)
                PRIMARY KEY (App, Step, toDateTime(At))
                ORDER BY (App, Step, toDateTime(At), At)
                %3$s
                """.formatted(database, LABELS, TABLE_SETTINGS));
        driver.query("""
                CREATE TABLE IF NOT EXISTS "%s"."trace_times"  (
                  Trace String, Start DateTime CODEC(Delta, ZSTD(1)), End DateTime CODEC(Delta, ZSTD(1))
                ) ENGINE = MergeTree() PARTITION BY toStartOfWeek(Start) ORDER BY (Trace, Start)
                TTL toDateTime(Start) + toIntervalHour(36) %s
                """.formatted(database, TABLE_SETTINGS));
        driver.query("""
                CREATE MATERIALIZED VIEW IF NOT EXISTS "%1$s"."fill_trace_times" TO "%1$s"."trace_times"
                AS SELECT Trace, min(At) as Start, max(At) as End FROM "%1$s"."spans" WHERE Trace != '' GROUP BY Trace
                """.formatted(database));
    }
}
