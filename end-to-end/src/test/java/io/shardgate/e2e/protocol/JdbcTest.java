package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** ClickHouse's {@code clickhouse-jdbc}. */
class JdbcTest {
    private static final int ROWS = 10_000;
    private static final Instant AT = Instant.parse("2025-03-04T05:06:07Z");
    private static final LocalDate DAY = LocalDate.of(2025, 3, 4);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;

    @BeforeEach
    void createTable() {
        events = EventsTable.create(
                cluster.gateway(),
                "id Int64, name String, at DateTime, day Date, price Decimal(9, 2),"
                        + " who UUID, paid Bool, score Nullable(Float64), tags Array(String), counts Map(String, Int32)");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?beta.row_binary_for_simple_insert=true"})
    void storesARetriedBatchOnceAndFindsItWithParameters(String options) throws SQLException {
        try (Connection connection = connect(options);
                Statement statement = connection.createStatement();
                PreparedStatement query =
                        connection.prepareStatement("SELECT * FROM events WHERE name = ? AND at = ?")) {
            insertBatch(connection);
            insertBatch(connection);
            statement.execute("SYSTEM FLUSH DISTRIBUTED events");

            assertThat(column(statement.executeQuery("SELECT count() AS n FROM events"), "n"))
                    .containsExactly("10000");
            query.setString(1, "né\t'7");
            query.setTimestamp(2, Timestamp.from(AT));
            query.setQueryTimeout(60);
            try (ResultSet row = query.executeQuery()) {
                assertThat(row.next()).isTrue();
                assertThat(row.getObject("day", LocalDate.class)).isEqualTo(DAY);
                assertThat(row.getBigDecimal("price")).isEqualTo("1.50");
                assertThat(row.getObject("who")).isEqualTo(new UUID(1, 7));
                assertThat(row.getBoolean("paid")).isTrue();
                assertThat(row.getObject("score")).isNull();
                assertThat((Object[]) row.getArray("tags").getArray()).containsExactly("a", "b");
                assertThat(row.getObject("counts")).isEqualTo(Map.of("k", 1));
                assertThat(row.next()).isFalse();
            }
        }
    }

    @Test
    void createsATableAndDescribesIt() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement();
                PreparedStatement insert = connection.prepareStatement("INSERT INTO keys VALUES (?, ?)")) {
            statement.execute(
                    "CREATE TABLE keys (id UInt8, key FixedString(2)) ENGINE = ReplicatedMergeTree ORDER BY id");
            insert.setInt(1, 1);
            insert.setBytes(2, new byte[] {1, -1});

            assertThat(insert.executeUpdate()).isEqualTo(1);
            assertThat(column(statement.executeQuery("SELECT hex(key) AS key FROM keys"), "key"))
                    .containsExactly("01FF");
            assertThat(connection.isValid(60)).isTrue();
            DatabaseMetaData metadata = connection.getMetaData();
            assertThat(metadata.getDatabaseMajorVersion()).isGreaterThanOrEqualTo(24);
            assertThat(column(metadata.getSchemas(), "TABLE_SCHEM")).contains(events.database());
            assertThat(column(metadata.getTables(null, events.database(), "%", null), "TABLE_NAME"))
                    .containsExactlyInAnyOrder("events", "events_local", "keys");
            assertThat(column(metadata.getColumns(null, events.database(), "keys", "%"), "TYPE_NAME"))
                    .containsExactly("UInt8", "FixedString(2)");
        }
    }

    @Test
    void readsAnErrorsCode() throws SQLException {
        try (Connection connection = connect("");
                Statement statement = connection.createStatement()) {
            assertThatThrownBy(() -> statement.executeQuery("SELECT * FROM missing"))
                    .isInstanceOfSatisfying(
                            SQLException.class,
                            error -> assertThat(error.getErrorCode()).isEqualTo(60));
        }
    }

    private Connection connect(String options) throws SQLException {
        String url = "jdbc:clickhouse://" + events.url().getAuthority() + "/" + events.database() + options;
        return DriverManager.getConnection(url, "default", "");
    }

    private static void insertBatch(Connection connection) throws SQLException {
        try (PreparedStatement insert =
                connection.prepareStatement("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")) {
            for (int id = 0; id < ROWS; id++) {
                Object[] values = {
                    id,
                    "né\t'" + id,
                    AT,
                    DAY,
                    new BigDecimal("1.50"),
                    new UUID(1, id),
                    true,
                    null,
                    List.of("a", "b"),
                    Map.of("k", 1)
                };
                for (int index = 0; index < values.length; index++) {
                    insert.setObject(index + 1, values[index]);
                }
                insert.addBatch();
            }
            assertThat(insert.executeBatch()).hasSize(ROWS);
        }
    }

    private static List<String> column(ResultSet rows, String name) throws SQLException {
        try (rows) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(name));
            }
            return values;
        }
    }
}
