package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.error.ErrorCode;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Settings in URLs, clauses, sessions and tables. */
class SettingsEndToEndTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void aSchemaAndItsProducerRunWithTheirOwnSettingsAndClusterName() {
        Producer gateway = cluster.gateway().with("load_balancing", "in_order").with("log_comment", "test");
        gateway.run("""
                CREATE TABLE local ON CLUSTER default (id UInt32, version UInt8) ENGINE = ReplicatedReplacingMergeTree(version)
                ORDER BY id SETTINGS ttl_only_drop_parts = 1, enable_full_text_index = 1, storage_policy = 'tiered';
                CREATE TABLE events AS local ENGINE = Distributed(default, {db}, local, id) SETTINGS fsync_after_insert = 1;
                ALTER TABLE local MODIFY SETTING storage_policy = DEFAULT SETTINGS alter_sync = 2;
                SYSTEM STOP MERGES events""");
        gateway.inForeground().run("INSERT INTO events VALUES (1, 1), (2, 1); INSERT INTO events VALUES (1, 2)");

        assertThat(gateway.run("SHOW CREATE TABLE local"))
                .contains("ttl_only_drop_parts")
                .doesNotContain("enable_full_text_index", "storage_policy");
        assertThat(gateway.run("SELECT count() FROM events SETTINGS max_threads = 1"))
                .isEqualTo("3");
        assertThat(gateway.run("SELECT * FROM events ORDER BY id SETTINGS final = 1, limit = 1"))
                .isEqualTo("1\t2");
        assertThat(gateway.refusalOf("CREATE TABLE other AS local SETTINGS flatten_nested = 0")
                        .code())
                .isEqualTo(ErrorCode.NOT_IMPLEMENTED);
        assertThat(gateway.run("SELECT cluster, count() FROM system.clusters GROUP BY cluster ORDER BY cluster"))
                .isEqualTo("default\t6\nmy_cluster\t6");
    }

    @Test
    void readonlyForbidsEveryWayToWriteAndStaysWithItsSession() {
        EventsTable events = EventsTable.create(cluster.gateway(), "id UInt32");
        Producer session = cluster.gateway().with("session_id", cluster.database());
        session.run("SET readonly = 1");

        assertThat(session.run("SELECT value, readonly FROM system.settings WHERE name = 'readonly'"))
                .isEqualTo("1\t1");
        for (String sql : new String[] {"INSERT INTO events VALUES (1)", "DROP TABLE events", "SET readonly = 0"}) {
            assertThat(session.refusalOf(sql).code()).as(sql).isEqualTo(ErrorCode.READONLY);
        }
        assertThat(cluster.gateway()
                        .refusalOf("INSERT INTO events SETTINGS readonly = 2 VALUES (1)")
                        .code())
                .isEqualTo(ErrorCode.READONLY);
        assertThat(cluster.gateway()
                        .with("readonly", 1)
                        .postRows("events", "{\"id\":1}")
                        .statusCode())
                .isEqualTo(403);
        assertThat(events.send(events.request(Map.of("query", "DROP TABLE events", "readonly", "0")))
                        .body())
                .startsWith("Code: 164.");
        assertThat(events.rows()).isEmpty();

        session.with("close_session", 1).run("SELECT 1");
        session.run("INSERT INTO events VALUES (1)");
        assertThat(events.rows()).containsExactly("1");
    }

    @Test
    void aResultIsSlicedAndBounded() {
        Producer node = cluster.node(1, 1).with("max_block_size", 2);
        String numbers = "SELECT * FROM numbers(500)";

        assertThat(node.run(numbers + " LIMIT 10 OFFSET 100 SETTINGS limit = 5, offset = 7"))
                .isEqualTo("107\n108\n109");
        assertThat(node.run(numbers + " SETTINGS max_result_rows = 3, result_overflow_mode = 'break'"))
                .isEqualTo("0\n1\n2\n3");
        assertThat(node.run(numbers + " LIMIT 3 SETTINGS max_result_rows = 3")).isEqualTo("0\n1\n2");
        assertThat(node.refusalOf(numbers + " SETTINGS max_result_bytes = '1K'").code())
                .isEqualTo(ErrorCode.TOO_MANY_ROWS_OR_BYTES);
    }

    @Test
    void setGivesParametersAndResetsSettings() {
        Producer session = cluster.gateway().with("session_id", cluster.database());

        assertThat(session.run("SET param_n = 7, limit = 1; SELECT {n:UInt8} FROM numbers(2)"))
                .isEqualTo("7");
        assertThat(session.run("SET limit = DEFAULT; SELECT {n:UInt8} FROM numbers(2)"))
                .isEqualTo("7\n7");
    }

    @Test
    void formatsFollowTheirSettings() {
        Producer node = cluster.node(1, 1);
        String times = "SELECT toDateTime(1738228507, 'Asia/Kolkata') AS t, toDateTime64(-1.25, 3), [t], toString(t)";
        node.run("CREATE TABLE texts (s String) ENGINE = Memory");
        node.run("INSERT INTO texts SETTINGS format_csv_allow_double_quotes = 0 FORMAT CSV \"a\" b");

        assertThat(node.with("date_time_output_format", "iso").run(times))
                .isEqualTo(
                        "2025-01-30T09:15:07Z\t1969-12-31T23:59:58.750Z\t['2025-01-30T09:15:07Z']\t2025-01-30 14:45:07");
        assertThat(node.with("date_time_output_format", "unix_timestamp").run(times + " FORMAT Values"))
                .isEqualTo("('1738228507','-1.250',['1738228507'],'2025-01-30 14:45:07')");
        assertThat(node.run("SELECT s FROM texts")).isEqualTo("\"a\" b");
    }
}
