package io.shardgate.e2e.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.clickhouse.client.api.Client;
import io.shardgate.e2e.fixture.ClickHouseCluster;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code client-v2} and {@code clickhouse-jdbc}, through a gateway in front of ClickHouse. */
@Tag("slow")
class JavaClientsToClickHouseTest {
    private static final int ROWS = 1000;

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    private URI url;

    @BeforeEach
    void createTables() {
        cluster.createTables(
                "events",
                "id Int64, name String, at DateTime64(3), tags Array(String), kind Nullable(String) DEFAULT 'plain'",
                "id");
        cluster.gateway().run("DROP TABLE IF EXISTS nothing");
        url = cluster.gatewayMember().url();
    }

    @ParameterizedTest
    @EnumSource(JavaClientTest.Options.class)
    void theClientStoresRetriedObjectsOnceAndReadsThem(JavaClientTest.Options options) throws Exception {
        try (Client client = new Client.Builder()
                .addEndpoint(url.toString())
                .setUsername("default")
                .setPassword("")
                .setDefaultDatabase(cluster.database())
                .compressClientRequest(options != JavaClientTest.Options.DEFAULTS)
                .useHttpCompression(options == JavaClientTest.Options.HTTP_COMPRESSION)
                .build()) {
            assertThat(client.ping()).isTrue();
            client.register(JavaClientTest.Event.class, client.getTableSchema("events"));
            List<JavaClientTest.Event> rows = LongStream.range(0, ROWS)
                    .mapToObj(JavaClientTest.Event::new)
                    .toList();
            for (int attempt = 0; attempt < 2; attempt++) {
                client.insert("events", rows).get().close();
            }
            client.queryAll("SYSTEM FLUSH DISTRIBUTED events");

            assertThat(client.queryAll("SELECT id FROM events")).hasSize(ROWS);
            assertThat(client.queryAll("SELECT name FROM events WHERE id = {id:Int64}", Map.of("id", 8)))
                    .extracting(row -> row.getString(1))
                    .containsExactly("né\t'8");
            assertThatThrownBy(() -> client.queryAll("SELECT * FROM missing")).hasStackTraceContaining("UNKNOWN_TABLE");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?beta.row_binary_for_simple_insert=true"})
    void theDriverStoresARetriedBatchOnceAndReadsIt(String options) throws SQLException {
        String address = "jdbc:clickhouse://" + url.getAuthority() + "/" + cluster.database() + options;
        try (Connection connection = DriverManager.getConnection(address, "default", "");
                PreparedStatement insert = connection.prepareStatement("INSERT INTO events VALUES (?, ?, ?, ?, ?)");
                PreparedStatement flush = connection.prepareStatement("SYSTEM FLUSH DISTRIBUTED events");
                PreparedStatement query = connection.prepareStatement("SELECT count() FROM events WHERE kind = ?")) {
            for (int attempt = 0; attempt < 2; attempt++) {
                for (int id = 0; id < ROWS; id++) {
                    insert.setLong(1, id);
                    insert.setString(2, "né\t'" + id);
                    insert.setTimestamp(3, new Timestamp(1_700_000_000_000L));
                    insert.setArray(4, connection.createArrayOf("String", new String[] {"a"}));
                    insert.setString(5, "plain");
                    insert.addBatch();
                }
                insert.executeBatch();
            }
            flush.execute();

            query.setString(1, "plain");
            ResultSet count = query.executeQuery();
            assertThat(count.next()).isTrue();
            assertThat(count.getLong(1)).isEqualTo(ROWS);
            assertThat(connection
                            .getMetaData()
                            .getColumns(null, cluster.database(), "events", "kind")
                            .next())
                    .isTrue();
        }
    }
}
