package io.shardgate.schema.ddl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.schema.DatabaseCopy;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.schema.Table;
import io.shardgate.schema.history.PendingRestore;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DatabaseRestorationTest {
    private static final TableName EVENTS = new TableName("db", "events");

    private final Schema original = run(
            run(
                            Schema.INITIAL,
                            "CREATE DATABASE db",
                            "CREATE TABLE db.events (id UInt64) ORDER BY id",
                            "ALTER TABLE db.events ADD COLUMN early String")
                    .upgraded(),
            "ALTER TABLE db.events ADD COLUMN late String",
            "CREATE TABLE db.aside (id UInt64) ORDER BY id",
            "DETACH TABLE db.aside");
    private final DatabaseRestoration restoration = new DatabaseRestoration(DatabaseCopy.of(original, "db"));
    private final PendingRestore pending = new PendingRestore(
            "db",
            new UUID(0, 0),
            0,
            0,
            restoration.tables().stream()
                    .map(Table::id)
                    .map(DatabaseRestorationTest::newIdOf)
                    .toList());

    @Test
    void reservedTablesAreKeptButHiddenUntilTheyAreAbandonedOrExpire() {
        Schema reserved = SchemaCodec.decode(
                SchemaCodec.encode(restoration.reserve(Schema.INITIAL.upgraded(), pending)), Schema.INITIAL);

        assertThat(reserved.version()).isGreaterThan(original.version());
        assertThat(reserved.databases()).containsExactly("default");
        assertThat(run(reserved, "CREATE DATABASE db", "DROP DATABASE db").keptIds())
                .containsExactlyInAnyOrderElementsOf(pending.tables());
        assertThat(DatabaseRestoration.abandon(reserved, "db").keptIds()).isEmpty();
        assertThat(reserved.history().nextExpiry()).contains(Instant.EPOCH.plus(PendingRestore.RETENTION));
        assertThat(reserved.history()
                        .withoutExpired(Instant.EPOCH.plus(PendingRestore.RETENTION))
                        .restores())
                .isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20})
    void blockIdsLeaveOutTheSameColumnsWheneverTheClusterBeganFormat2(int versionsBefore) {
        Schema cluster = Schema.INITIAL;
        for (int i = 0; i < versionsBefore; i++) {
            cluster = cluster.nextVersion();
        }

        Schema restored =
                restoration.publish(restoration.reserve(cluster.upgraded(), pending), DatabaseRestorationTest::newIdOf);

        assertThat(restored.addedColumnsOf(restored.table(EVENTS))).containsExactly("late");
        assertThat(restored.history().restores()).isEmpty();
        assertThat(restored.keptIds()).containsExactlyInAnyOrderElementsOf(pending.tables());
    }

    @Test
    void rowsThatWereAcceptedBeforeTheRestoreAreNotForItsTables() {
        Schema restored = restoration.publish(run(original, "DROP DATABASE db"), DatabaseRestorationTest::newIdOf);

        assertThat(new FormerNames(restored).holderOf(EVENTS, original.version()))
                .isEmpty();
        assertThat(new FormerNames(restored).holderOf(EVENTS, restored.version()))
                .isPresent();
    }

    @Test
    void evenADetachedTableKeepsItsName() {
        assertThatThrownBy(() ->
                        restoration.publish(run(original, "DROP TABLE db.events"), DatabaseRestorationTest::newIdOf))
                .hasMessageContaining("these exist: db.aside.");
    }

    @Test
    void aCopyCannotBringTablesIntoAnotherDatabase() {
        DatabaseCopy copy = DatabaseCopy.of(original, "db");

        assertThatThrownBy(() -> new DatabaseRestoration(
                        new DatabaseCopy("other", copy.version(), copy.upgradedAt(), copy.tables(), List.of())))
                .hasMessage("The table db.events does not belong to a backup of other");
    }

    private static UUID newIdOf(UUID old) {
        return new UUID(old.getLeastSignificantBits(), old.getMostSignificantBits());
    }

    private static Schema run(Schema schema, String... statements) {
        for (String sql : statements) {
            schema = SchemaChange.apply(
                    schema, (Statement.Ddl) SqlParser.statement(sql), "default", (query, known) -> List.of());
        }
        return schema;
    }
}
