package io.shardgate.schema.ddl;

import static io.shardgate.schema.TestSchemas.apply;
import static io.shardgate.schema.TestSchemas.name;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.TestSchemas;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.history.NameHandover;
import io.shardgate.sql.ast.TableName;
import java.util.Optional;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The error codes are those of ClickHouse 26.7. */
class TableRenamingTest {
    private static final String TABLE = " (k UInt8) ENGINE = MergeTree ORDER BY k";

    private final Schema start = TestSchemas.of(
            "CREATE DATABASE db",
            "CREATE TABLE a" + TABLE,
            "CREATE TABLE b" + TABLE,
            "CREATE TABLE sums" + TABLE,
            "CREATE TABLE away" + TABLE,
            "DETACH TABLE away",
            "CREATE TABLE all_a AS a ENGINE = Distributed(my_cluster, '', a, k)",
            "CREATE MATERIALIZED VIEW mv TO sums AS SELECT default.a.k AS k FROM a");

    @ParameterizedTest
    @ValueSource(strings = {"EXCHANGE TABLES a AND b", "RENAME TABLE a TO c, b TO a, c TO b"})
    void swappedTablesKeepTheirRowsAndEarlierInsertsFollowThem(String swap) {
        Schema after = stored(apply(start, swap));

        assertThat(after.version()).isEqualTo(start.version() + 1);
        assertThat(after.storageOf(name("all_a")).id()).isEqualTo(id("b"));
        assertThat(holder(after, "a", start.version())).contains(id("a"));
        assertThat(holder(after, "a", after.version())).contains(id("b"));
        assertThat(after.history().handovers())
                .containsExactly(
                        new NameHandover(name("a"), id("a"), id("b"), 0),
                        new NameHandover(name("b"), id("b"), id("a"), 0));
    }

    @Test
    void anEarlierInsertNeverReachesATableThatTookTheNameOfADroppedOne() {
        Schema after =
                apply(start, "RENAME TABLE a TO c", "DROP TABLE c", "RENAME TABLE b TO c", "RENAME TABLE c TO a");

        assertThat(holder(after, "a", start.version())).isEmpty();
        assertThat(holder(after, "b", start.version())).contains(id("b"));
    }

    @Test
    void aNewTableUnderAFormerNameIsToldFromTheRenamedOne() {
        Schema after = apply(start, "RENAME TABLE a TO db.old", "CREATE TABLE a" + TABLE);
        FormerNames names = new FormerNames(after);

        assertThat(holder(after, "a", start.version())).contains(id("a"));
        assertThat(names.holderSince(name("a"), 0).map(Table::id)).contains(id("a"));
        assertThat(names.holderSince(name("a"), after.version())).contains(after.table(name("a")));
    }

    @Test
    void viewsKeepTheirNamesButLeadEarlierInsertsAsTheyDid() {
        Schema after = apply(start, "EXCHANGE TABLES a AND b", "RENAME TABLE sums TO old_sums");
        Schema bound = new FormerNames(after).boundAt(start.version());

        assertThat(new ViewGraph(after).reachedFrom(name("a"))).containsExactly(name("a"), name("sums"));
        assertThat(new ViewGraph(bound).reachedFrom(name("b"))).containsExactly(name("b"), name("old_sums"));
        assertThat(bound.table(name("mv")).definition().createStatement())
                .endsWith("SELECT a.k AS k FROM default.b AS a");
    }

    @Test
    void aDistributedTableKeepsItsLocalTableInAnotherDatabase() {
        Schema after = stored(apply(start, "RENAME TABLE all_a TO db.all_a"));

        assertThat(after.storageOf(new TableName("db", "all_a")).id()).isEqualTo(id("a"));
    }

    @Test
    void theTablesOfARenamedDatabaseStillReferToEachOther() {
        Schema before = apply(
                start,
                "CREATE TABLE db.t" + TABLE,
                "CREATE TABLE db.gone" + TABLE,
                "DETACH TABLE db.gone",
                "CREATE TABLE db.all_t AS db.t ENGINE = Distributed(my_cluster, db, t, k)",
                "CREATE MATERIALIZED VIEW db.copy ENGINE = MergeTree ORDER BY k AS SELECT k FROM db.t");
        Schema after = stored(apply(before, "RENAME DATABASE db TO other", "ATTACH TABLE other.gone"));
        TableName table = new TableName("other", "t");
        TableName formerFront = new TableName("db", "all_t");

        assertThat(after.databases()).containsExactly("default", "other");
        assertThat(after.storageOf(new TableName("other", "all_t")).name()).isEqualTo(table);
        assertThat(new ViewGraph(new FormerNames(after).boundAt(before.version())).reachedFrom(table))
                .containsExactly(table, new TableName("other", "copy"));
        assertThat(new FormerNames(after)
                        .namedAt(before.version())
                        .storageOf(formerFront)
                        .definition())
                .isEqualTo(before.storageOf(formerFront).definition());
    }

    @Test
    void endlessExchangesDoNotGrowTheHistoryOfNames() {
        Schema schema = start;
        for (int round = 0; round < 40; round++) {
            schema = apply(schema, "EXCHANGE TABLES a AND b");
        }

        assertThat(schema.history().namesOf(name("a")).former()).hasSize(32);
        assertThat(holder(schema, "a", start.version())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"RENAME TABLE IF EXISTS absent TO c", "EXCHANGE TABLES a AND a", "RENAME TABLE a TO c, c TO a"})
    void changesNothing(String sql) {
        assertThat(apply(start, sql)).isSameAs(start);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RENAME TABLE a TO a                  | TABLE_ALREADY_EXISTS
            RENAME TABLE a TO c, b TO c          | TABLE_ALREADY_EXISTS
            RENAME TABLE a TO away               | TABLE_ALREADY_EXISTS
            RENAME TABLE a TO absent.a           | UNKNOWN_DATABASE
            RENAME TABLE absent TO c             | UNKNOWN_TABLE
            EXCHANGE TABLES a AND absent         | UNKNOWN_TABLE
            RENAME DATABASE db TO default        | DATABASE_ALREADY_EXISTS
            RENAME DATABASE absent TO other      | UNKNOWN_DATABASE
            RENAME DATABASE system TO other      | NOT_IMPLEMENTED
            """)
    void refuses(String sql, ErrorCode code) {
        assertThatThrownBy(() -> apply(start, sql))
                .isInstanceOfSatisfying(
                        ShardgateException.class,
                        failure -> assertThat(failure.code()).isEqualTo(code));
    }

    @Test
    void aViewKeepsItsNameInTokensUnlessAnotherOnItsTargetWouldShareIt() {
        Schema renamed = stored(apply(
                start,
                "CREATE TABLE target AS a",
                "CREATE MATERIALIZED VIEW first TO target AS SELECT * FROM a",
                "RENAME TABLE first TO second"));
        Schema rivalled = apply(renamed, "CREATE MATERIALIZED VIEW first TO target AS SELECT * FROM a");

        assertThat(renamed.table(name("second")).definition().nameInTokens()).isEqualTo(name("first"));
        assertThat(rivalled.table(name("second")).definition().nameInTokens()).isEqualTo(name("second"));
    }

    private UUID id(String table) {
        return start.table(name(table)).id();
    }

    private static Optional<UUID> holder(Schema schema, String table, long version) {
        return new FormerNames(schema).holderOf(name(table), version).map(Table::id);
    }

    private static Schema stored(Schema schema) {
        return SchemaCodec.decode(SchemaCodec.encode(schema), Schema.INITIAL);
    }
}
