package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.clickhouse.client.api.Client;
import com.clickhouse.client.api.ServerException;
import com.clickhouse.client.api.insert.InsertResponse;
import com.clickhouse.client.api.insert.InsertSettings;
import com.clickhouse.client.api.query.GenericRecord;
import com.clickhouse.data.ClickHouseFormat;
import com.google.common.base.Throwables;
import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.ByteArrayInputStream;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** ClickHouse's {@code client-v2}. */
@ParameterizedClass
@EnumSource(JavaClientTest.Options.class)
class JavaClientTest {
    private static final int ROWS = 10_000;
    private static final ZonedDateTime AT = ZonedDateTime.parse("2025-03-04T05:06:07.089Z");

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;
    private Client client;

    @Parameter
    private Options options;

    enum Options {
        DEFAULTS,
        COMPRESSED_REQUESTS,
        HTTP_COMPRESSION
    }

    /** A bean, as the client wants it. */
    public static final class Event {
        private final long id;

        Event(long id) {
            this.id = id;
        }

        public long getId() {
            return id;
        }

        public String getName() {
            return "né\t'" + id;
        }

        public ZonedDateTime getAt() {
            return AT;
        }

        public List<String> getTags() {
            return List.of("a", "b");
        }

        public String getKind() {
            return id % 2 == 0 ? "even" : null;
        }
    }

    @BeforeEach
    void connect() {
        events = EventsTable.create(
                cluster.gateway(),
                "id Int64, name String, at DateTime64(3), tags Array(String), kind Nullable(String) DEFAULT 'plain'");
        Client.Builder builder = new Client.Builder()
                .addEndpoint(events.url().toString())
                .setUsername("default")
                .setPassword("")
                .setDefaultDatabase(events.database());
        client = (switch (options) {
                    case DEFAULTS -> builder;
                    case COMPRESSED_REQUESTS -> builder.compressClientRequest(true);
                    case HTTP_COMPRESSION -> builder.compressClientRequest(true).useHttpCompression(true);
                })
                .build();
    }

    @AfterEach
    void close() {
        client.close();
    }

    @Test
    void storesRetriedObjectsOnceAndFindsThemWithParameters() throws Exception {
        assertThat(client.ping()).isTrue();
        client.register(Event.class, client.getTableSchema("events"));
        List<Event> rows = LongStream.range(0, ROWS).mapToObj(Event::new).toList();
        for (int attempt = 0; attempt < 2; attempt++) {
            try (InsertResponse response = client.insert("events", rows).get()) {
                assertThat(response.getWrittenRows()).isEqualTo(ROWS);
            }
        }
        client.queryAll("SYSTEM FLUSH DISTRIBUTED events");

        assertThat(client.queryAll("SELECT id FROM events")).hasSize(ROWS);
        List<GenericRecord> found = client.queryAll(
                "SELECT * FROM events WHERE id = {id:Int64} AND kind = {kind:String}", Map.of("id", 8, "kind", "even"));
        assertThat(found).singleElement().satisfies(row -> {
            assertThat(row.getString("name")).isEqualTo("né\t'8");
            assertThat(row.getZonedDateTime("at")).isEqualTo(AT);
            assertThat(row.<String>getList("tags")).containsExactly("a", "b");
        });
    }

    @Test
    void createsATableAndStreamsTextUnderAToken() throws Exception {
        client.queryAll("CREATE TABLE notes (id UInt8, text String) ENGINE = ReplicatedMergeTree ORDER BY id");
        for (String csv : List.of("1,first\n", "2,second\n")) {
            InsertSettings settings = new InsertSettings().setDeduplicationToken("batch 1");
            client.insert("notes", new ByteArrayInputStream(csv.getBytes(UTF_8)), ClickHouseFormat.CSV, settings)
                    .get()
                    .close();
        }

        assertThat(client.queryAll("SELECT text FROM notes"))
                .extracting(row -> row.getString(1))
                .containsExactly("first");
    }

    @Test
    void readsAnErrorsCodeAndText() {
        assertThat(Throwables.getCausalChain(catchThrowable(() -> client.queryAll("SELECT * FROM missing"))))
                .last()
                .isInstanceOfSatisfying(ServerException.class, error -> {
                    assertThat(error.getCode()).isEqualTo(60);
                    assertThat(error).hasMessageContaining("missing");
                });
    }
}
