package io.shardgate.simulation;

import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.simulation.model.ModelTable;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.type.Field;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A run's tables and the DDL that changes them: {@code events} over {@code events_local}, two views that copy that, and
 * {@code archive}, with which it swaps rows and names. The view {@code copy} is there from the start, and {@code
 * populated} is created with POPULATE while the rows flow.
 *
 * @param window the setting, or {@link #DEFAULT_WINDOW}. At 0, only the marks keep a resend from being stored twice.
 */
record SimulatedTables(boolean isReplicated, int window, boolean hasView, boolean isPartitioned) {
    static final int DEFAULT_WINDOW = -1;
    static final TableName DISTRIBUTED = new TableName("default", "events");
    static final TableName POPULATED = new TableName("default", "populated");
    static final TableName LOCAL = new TableName("default", "events_local");
    static final TableName ARCHIVE = new TableName("default", "archive");
    static final TableName VIEW = new TableName("default", "copy");
    private static final String LAST_COLUMNS = "at DateTime, secret UInt64, amount UInt32";

    static final Duration RETENTION = Duration.ofDays(30);
    private static final String TTL = "TTL at + INTERVAL " + RETENTION.toDays() + " DAY";

    /** Format 1 has no such setting, so it comes with the TTL. */
    static final String SET_TTL = "MODIFY " + TTL + ", MODIFY SETTING merge_with_ttl_timeout = 1";

    /** After this statement every shard refuses the new pieces, so they are parked. */
    static final String WIDEN_DISTRIBUTED = "ALTER TABLE events ADD COLUMN IF NOT EXISTS note String";

    /** After these statements new pieces pass again in the same queue, while the parked ones stay parked. */
    static final String RECREATE_DISTRIBUTED =
            "DROP TABLE IF EXISTS events; CREATE TABLE events (id UInt64, tag UInt64, " + LAST_COLUMNS
                    + ") ENGINE = Distributed(my_cluster, default, events_local, id)";

    /** This does the same once columns have changed. A new table would not know the retries from before the change. */
    static final String NARROW_DISTRIBUTED = "ALTER TABLE events DROP COLUMN IF EXISTS note";

    static SimulatedTables by(FaultInjector faults) {
        return new SimulatedTables(
                faults.chance(0.7),
                faults.oneOf(List.of(DEFAULT_WINDOW, DEFAULT_WINDOW, DEFAULT_WINDOW, 1000, 0, 0)),
                faults.chance(0.5),
                faults.chance(0.3));
    }

    /** Whether a producer is promised that a retry is exact. */
    boolean deduplicates(boolean hasToken) {
        return window == DEFAULT_WINDOW ? isReplicated || hasToken : window > 0;
    }

    /** Format 1 ignores a token where a table is not Replicated and sets no window. */
    boolean areExactInFormat1() {
        return isReplicated || window != DEFAULT_WINDOW;
    }

    int partitionOf(long id) {
        return isPartitioned ? (int) (id / 2 % 2) : 0;
    }

    /** The table that has the name {@code events_local} in this schema. A column's comment tells the two apart. */
    static ModelTable targetIn(Schema schema) {
        return schema.findLocal(LOCAL)
                .map(table ->
                        ModelTable.valueOf(table.definition().columns().get(0).comment()))
                .orElse(ModelTable.FIRST);
    }

    static boolean hasTtl(Table table) {
        return !table.definition().storage().ttl().isEmpty();
    }

    /** The column that is renamed and retyped. */
    static Field amountOf(Table table) {
        return table.columns().fields().stream()
                .filter(field -> field.name().equals("amount") || field.name().equals("total"))
                .findFirst()
                .orElseThrow();
    }

    private String engine() {
        return " ENGINE = " + (isReplicated ? "ReplicatedMergeTree" : "MergeTree")
                + (isPartitioned ? " PARTITION BY intDiv(id, 2) % 2" : "") + " ORDER BY id"
                + (window == DEFAULT_WINDOW
                        ? ""
                        : " SETTINGS " + (isReplicated ? "" : "non_") + "replicated_deduplication_window = " + window);
    }

    /** The archive gets one column later, so that its columns have other IDs. */
    String create() {
        return "CREATE TABLE events_local (id UInt64 COMMENT 'FIRST', tag UInt64, " + LAST_COLUMNS + ")" + engine()
                + "; CREATE TABLE archive (id UInt64 COMMENT 'SECOND', " + LAST_COLUMNS + ")" + engine()
                + "; ALTER TABLE archive ADD COLUMN tag UInt64 AFTER id"
                + "; " + RECREATE_DISTRIBUTED
                + (hasView ? "; CREATE MATERIALIZED VIEW copy" + engine() + " AS SELECT id FROM events_local" : "");
    }

    /** After these statements the parked pieces pass too. */
    static String widenLocal(Schema schema) {
        return Stream.of(LOCAL, ARCHIVE)
                .filter(schema.tables()::containsKey)
                .map(name -> "ALTER TABLE " + name.table() + " ADD COLUMN IF NOT EXISTS note String")
                .collect(Collectors.joining("; "));
    }

    String populate() {
        return "CREATE OR REPLACE MATERIALIZED VIEW " + POPULATED.table() + engine()
                + " POPULATE AS SELECT id FROM events_local";
    }

    String truncate() {
        return "TRUNCATE TABLE events_local; DROP VIEW IF EXISTS " + POPULATED.table()
                + (hasView ? "; TRUNCATE TABLE copy" : "");
    }

    /** Applies the statements as one change of the schema. */
    static Schema apply(String statements, Schema before) {
        Schema schema = before;
        for (String sql : statements.split(";", -1)) {
            schema = SchemaChange.apply(
                    schema,
                    (Statement.Ddl) SqlParser.statement(sql),
                    "default",
                    SchemaQueryDescriber.WITHOUT_SYSTEM_TABLES);
        }
        return schema;
    }
}
