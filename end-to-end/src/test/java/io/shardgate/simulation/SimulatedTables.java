package io.shardgate.simulation;

import io.shardgate.query.SchemaQueryDescriber;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.testkit.runtime.FaultInjector;
import java.util.List;

/**
 * A run's tables and the DDL that changes them: {@code events} over {@code events_local}, and two views that copy it.
 * {@code copy} is there from the start, and {@code populated} is created with POPULATE while the rows flow.
 *
 * @param window the setting, or {@link #DEFAULT_WINDOW}. At 0, only the marks keep a resend from being stored twice.
 */
record SimulatedTables(boolean isReplicated, int window, boolean hasView, boolean isPartitioned) {
    static final int DEFAULT_WINDOW = -1;
    static final TableName DISTRIBUTED = new TableName("default", "events");
    static final TableName POPULATED = new TableName("default", "populated");
    static final TableName LOCAL = new TableName("default", "events_local");

    /** After this statement every shard refuses the new pieces, so they are parked. */
    static final String WIDEN_DISTRIBUTED = "ALTER TABLE events ADD COLUMN IF NOT EXISTS note String";
    /** After this statement new pieces pass again in the same queue, while the parked ones stay parked. */
    static final String RECREATE_DISTRIBUTED =
            "DROP TABLE IF EXISTS events; CREATE TABLE events (id UInt64) ENGINE = Distributed(my_cluster, default, events_local, id)";

    static final String WIDEN_LOCAL = "ALTER TABLE events_local ADD COLUMN IF NOT EXISTS note String";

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

    private String engine() {
        return " ENGINE = " + (isReplicated ? "ReplicatedMergeTree" : "MergeTree")
                + (isPartitioned ? " PARTITION BY intDiv(id, 2) % 2" : "") + " ORDER BY id"
                + (window == DEFAULT_WINDOW
                        ? ""
                        : " SETTINGS " + (isReplicated ? "" : "non_") + "replicated_deduplication_window = " + window);
    }

    String create() {
        return "CREATE TABLE events_local (id UInt64)" + engine() + ";" + RECREATE_DISTRIBUTED
                + (hasView ? "; CREATE MATERIALIZED VIEW copy" + engine() + " AS SELECT id FROM events_local" : "");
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
