package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.compression.Compression;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URLConnection;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests as curl and Vector send them. */
class HttpInterfaceTest {
    private static final String FORM = "application/x-www-form-urlencoded";

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    private EventsTable events;

    @BeforeEach
    void createTable() {
        events = EventsTable.create(cluster.gateway(), "id UInt32, name String");
    }

    @Test
    void takesSqlFromTheUrlTheBodyOrBoth() {
        assertThat(events.send(events.request(Map.of())).body()).isEqualTo("Ok.\n");
        assertThat(events.send(events.request(Map.of("query", "SELECT 1"))).body())
                .isEqualTo("1\n");
        assertThat(post(Map.of(), "SELECT 'a+b%20&c=d'").body()).isEqualTo("a+b%20&c=d\n");
        assertThat(post(Map.of("query", "SELECT"), "2").body()).isEqualTo("2\n");
    }

    @Test
    void takesSqlAndParametersFromAForm() {
        String form = """
                --cut
                Content-Disposition: form-data; name="query"

                SELECT {text:String}
                --cut
                Content-Disposition: form-data; name="param_text"

                né
                --cut--
                """;
        HttpRequest.Builder request = events.request(Map.of())
                .header("Content-Type", "multipart/form-data; boundary=cut")
                .POST(BodyPublishers.ofString(form.replace("\n", "\r\n")));

        assertThat(events.send(request).body()).isEqualTo("né\n");
    }

    @Test
    void refusesAnEmptyStatementAndAWriteByGet() {
        assertThat(post(Map.of(), "").body()).startsWith("Code: 62.");
        assertThat(events.send(events.request(Map.of("query", "INSERT INTO events VALUES (1, 'a')")))
                        .body())
                .startsWith("Code: 164.");
        assertThat(events.rows()).isEmpty();
    }

    @Test
    void storesVectorsRetryOnce() throws IOException {
        HttpRequest.Builder request = events.request(Map.of(
                        "query", "INSERT INTO \"" + events.database() + "\".\"events\" FORMAT JSONEachRow",
                        "input_format_import_nested_json", "1",
                        "input_format_skip_unknown_fields", "1",
                        "date_time_input_format", "best_effort",
                        "insert_distributed_one_random_shard", "1"))
                .header("Content-Type", "application/x-ndjson")
                .header("Content-Encoding", "gzip")
                .POST(BodyPublishers.ofByteArray(encode(
                        Compression.GZIP,
                        "{\"id\":1,\"name\":\"a\",\"host\":{\"os\":\"x\"}}\n{\"id\":2,\"name\":\"b\"}")));

        assertThat(events.send(request).statusCode()).isEqualTo(200);
        assertThat(events.send(request).statusCode()).isEqualTo(200);
        assertThat(events.rows()).containsExactly("1\ta", "2\tb");
    }

    @ParameterizedTest
    @EnumSource(Compression.class)
    void storesACompressedBodyOnlyIfItIsWhole(Compression compression) throws IOException {
        byte[] whole = encode(compression, "INSERT INTO events FORMAT CSV\n1,a\n");
        byte[] large = encode(compression, "INSERT INTO events FORMAT CSV\n" + "2,b\n".repeat(500_000));
        HttpRequest.Builder request = compression == Compression.BLOCKS
                ? events.request(Map.of("decompress", "1"))
                : events.request(Map.of()).header("Content-Encoding", compression.toString());

        HttpResponse<String> cutOff = events.send(request.POST(BodyPublishers.ofByteArray(large, 0, large.length - 3)));
        events.send(request.POST(BodyPublishers.ofByteArray(whole)));

        assertThat(cutOff.statusCode()).isEqualTo(400);
        assertThat(cutOff.body()).contains("CANNOT_DECOMPRESS");
        assertThat(events.rows()).containsExactly("1\ta");
    }

    @ParameterizedTest
    @EnumSource(Compression.class)
    void compressesAResultAsAsked(Compression compression) throws IOException {
        String option = compression == Compression.BLOCKS ? "compress" : "enable_http_compression";
        URLConnection request = events.request(Map.of("query", "SELECT 'plain'", option, "1"))
                .build()
                .uri()
                .toURL()
                .openConnection(java.net.Proxy.NO_PROXY);
        request.setRequestProperty("Accept-Encoding", "br, " + compression);

        try (InputStream plain = compression.decompress(request.getInputStream(), new MemoryBudget(Long.MAX_VALUE))) {
            assertThat(plain).hasContent("plain\n");
        }
    }

    @Test
    void countsWhatItSkipsInRepliesAndMetrics() {
        String rows = "{\"id\":1,\"größe\":1}\n{\"id\":\"x\"}\n{\"id\":-1}\n";
        HttpResponse<String> reply = post(
                Map.of("query", "INSERT INTO events FORMAT JSONEachRow", "input_format_allow_errors_num", "2"), rows);
        HttpResponse<String> receipt = events.client()
                .post(
                        events.rowsRoute() + "?input_format_allow_errors_num=2",
                        "application/x-ndjson",
                        rows.getBytes(UTF_8));

        assertThat(reply.headers().firstValue("X-Shardgate-Skipped-Rows")).hasValue("2");
        assertThat(reply.headers().firstValue("X-Shardgate-Skipped-Fields")).hasValue("gr%C3%B6%C3%9Fe");
        assertThat(receipt.body()).contains("\"skippedRows\":2", "\"skippedFields\":[\"größe\"]");
        String table = "{table=\"" + events.database() + ".events\"}";
        assertThat(events.send(events.client().request("/actuator/prometheus"))
                        .body()
                        .lines())
                .contains(
                        "shardgate_insert_skipped_rows_total" + table + " 4.0",
                        "shardgate_insert_skipped_fields_total" + table + " 2.0");
    }

    @Test
    void readsLatin1OnlyIfItIsDeclared() {
        byte[] row = "1,né\n".getBytes(StandardCharsets.ISO_8859_1);

        HttpResponse<String> undeclared = events.client().post(events.rowsRoute(), "text/csv", row);
        events.client().post(events.rowsRoute(), "text/csv; charset=ISO-8859-1", row);

        assertThat(undeclared.statusCode()).isEqualTo(400);
        assertThat(undeclared.body()).contains("UTF-8", "charset");
        assertThat(events.rows()).containsExactly("1\tné");
    }

    private HttpResponse<String> post(Map<String, String> parameters, String body) {
        return events.send(
                events.request(parameters).header("Content-Type", FORM).POST(BodyPublishers.ofString(body)));
    }

    private static byte[] encode(Compression compression, String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream plain = compression.compress(bytes)) {
            plain.write(text.getBytes(UTF_8));
        }
        return bytes.toByteArray();
    }
}
