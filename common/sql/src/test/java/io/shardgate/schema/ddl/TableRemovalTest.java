package io.shardgate.schema.ddl;

import static io.shardgate.schema.TestSchemas.apply;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.TestSchemas;
import io.shardgate.schema.history.SchemaHistory;
import io.shardgate.sql.ast.TableName;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableRemovalTest {
    private static final String TABLE = " (k UInt8) ENGINE = MergeTree ORDER BY k";
    private static final TableName T = new TableName("db", "t");

    private final Schema start =
            TestSchemas.of("CREATE DATABASE db", "CREATE TABLE db.t" + TABLE, "ALTER TABLE db.t ADD COLUMN v String");
    private final UUID id = start.table(T).id();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            DROP TABLE db.t                      | UNDROP TABLE db.t
            DROP DATABASE db                     | UNDROP TABLE db.t
            DETACH TABLE db.t                    | ATTACH TABLE db.t
            DETACH TABLE db.t; DROP DATABASE db  | UNDROP TABLE db.t
            """)
    void aTableKeepsItsPartsAndComesBackAsItWas(String remove, String restore) {
        Schema removed = SchemaCodec.decode(SchemaCodec.encode(apply(start, remove.split(";", -1))), Schema.INITIAL);
        assertThat(removed.tables()).isEmpty();
        assertThat(removed.keptIds()).containsExactly(id);

        Schema restored = apply(removed, restore);
        assertThat(restored.table(T).definition()).isEqualTo(start.table(T).definition());
        assertThat(restored.databases()).contains("db");
        assertThat(restored.history().inactive()).isEmpty();
        assertThat(new FormerNames(restored).holderOf(T, start.version())).contains(restored.table(T));
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE db.t SYNC", "DROP DATABASE db SYNC"})
    void syncKeepsNothing(String drop) {
        assertThat(apply(start, drop).keptIds()).isEmpty();
    }

    @Test
    void formatOneKeepsNothingAndRefusesTheNewStatements() {
        Schema old = apply(Schema.INITIAL, "CREATE TABLE t" + TABLE);

        assertThat(apply(old, "DROP TABLE t").history()).isEqualTo(SchemaHistory.NONE);
        for (String sql : new String[] {
            "RENAME TABLE t TO u",
            "EXCHANGE TABLES t AND t",
            "RENAME DATABASE d TO e",
            "DETACH TABLE t",
            "ATTACH TABLE u",
            "UNDROP TABLE u"
        }) {
            assertRefused(() -> apply(old, sql), ErrorCode.SUPPORT_IS_DISABLED);
        }
    }

    @Test
    void aReplacedTableIsUndroppedByItsUuidAndGetsNoRowsOfItsSuccessor() {
        Schema replaced = apply(start, "CREATE OR REPLACE TABLE db.t" + TABLE);
        Schema dropped = apply(replaced, "DROP TABLE db.t");
        assertThat(apply(dropped, "UNDROP TABLE db.t").table(T).id())
                .isEqualTo(replaced.table(T).id());

        Schema restored = apply(dropped, "UNDROP TABLE db.t UUID '" + id + "'");
        assertThat(restored.table(T).id()).isEqualTo(id);
        assertThat(new FormerNames(restored).holderOf(T, replaced.version())).isEmpty();
    }

    @Test
    void aDetachedTableKeepsItsName() {
        Schema detached = apply(start, "DETACH TABLE db.t");

        assertThat(apply(detached, "CREATE TABLE IF NOT EXISTS db.t" + TABLE, "DROP TABLE IF EXISTS db.t"))
                .isSameAs(detached);
        assertRefused(() -> apply(detached, "CREATE TABLE db.t" + TABLE), ErrorCode.TABLE_ALREADY_EXISTS);
        assertRefused(() -> apply(detached, "CREATE OR REPLACE TABLE db.t" + TABLE), ErrorCode.TABLE_ALREADY_EXISTS);
        assertRefused(() -> apply(detached, "DROP TABLE db.t"), ErrorCode.UNKNOWN_TABLE);
    }

    /** The codes are those of ClickHouse 26.7. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            UNDROP TABLE db.t        | TABLE_ALREADY_EXISTS
            UNDROP TABLE db.absent   | UNKNOWN_TABLE
            UNDROP TABLE absent.t    | UNKNOWN_DATABASE
            ATTACH TABLE db.t        | TABLE_ALREADY_EXISTS
            ATTACH TABLE db.absent   | CANNOT_GET_CREATE_TABLE_QUERY
            DETACH TABLE db.absent   | UNKNOWN_TABLE
            DETACH VIEW db.t         | INCORRECT_QUERY
            """)
    void refuses(String sql, ErrorCode code) {
        assertRefused(() -> apply(start, sql), code);
    }

    @ParameterizedTest
    @ValueSource(strings = {"DROP TABLE db.t", "DROP TABLE db.all_t", "DROP DATABASE db"})
    void theTargetOfAViewCanBeDroppedOnlyAfterTheViewOrItsSource(String drop) {
        Schema fed = apply(
                start,
                "CREATE TABLE db.all_t AS db.t ENGINE = Distributed(my_cluster, db, t)",
                "CREATE TABLE source AS db.t",
                "CREATE MATERIALIZED VIEW mv TO db.all_t AS SELECT * FROM source");

        assertRefused(
                () -> TableRemoval.checkNoViewLosesItsTarget(fed, apply(fed, drop)), ErrorCode.HAVE_DEPENDENT_OBJECTS);
        for (String first : new String[] {"DROP TABLE mv", "DROP TABLE source"}) {
            Schema unfed = apply(fed, first);
            TableRemoval.checkNoViewLosesItsTarget(unfed, apply(unfed, drop));
        }
    }

    @Test
    void severalTablesAreDroppedTogetherOrNotAtAll() {
        Schema two = apply(start, "CREATE TABLE u" + TABLE);

        assertRefused(() -> apply(two, "DROP TABLE u, absent"), ErrorCode.UNKNOWN_TABLE);
        Schema dropped = apply(two, "DROP TABLE IF EXISTS db.t, absent, u, default.u ON CLUSTER my_cluster");
        assertThat(dropped.tables()).isEmpty();
        assertThat(dropped.history().inactive()).hasSize(2);
    }

    private static void assertRefused(Runnable statement, ErrorCode code) {
        assertThatThrownBy(statement::run)
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }
}
