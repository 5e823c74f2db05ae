package io.shardgate.e2e.security;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.shardgate.compression.Compression;
import io.shardgate.e2e.cli.CommandResult;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.PrometheusScrape;
import io.shardgate.error.ErrorCode;
import io.shardgate.local.LocalCluster;
import io.shardgate.local.client.LoadCommand;
import io.shardgate.testkit.tcp.ClientPackets;
import io.shardgate.testkit.tcp.NativeClient;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test has a user of its own. A debt that a test relies on is far longer than the test. */
@Tag("slow")
class QuotaTest {
    private static final Map<String, String> QUOTAS = Map.of(
            "free", "rows-per-second=0",
            "rows", "rows-per-second=1",
            "bytes", "bytes-per-second=100B",
            "select", "rows-per-second=1",
            "native", "rows-per-second=1",
            "early", "rows-per-second=1",
            "loader", "rows-per-second=100");
    private static final String THOUSAND_ROWS = "INSERT INTO t FORMAT TSV " + "1\n".repeat(1000);

    @TempDir
    private static Path folder;

    private static LocalCluster cluster;

    @BeforeAll
    static void start() throws IOException {
        Map<String, Object> properties =
                new HashMap<>(Map.of("shardgate.security.cluster-secret", SecuredCluster.SECRET));
        QUOTAS.forEach((user, quota) -> {
            String prefix = "shardgate.security.users." + user;
            properties.put(prefix + ".password-hash", Hashing.sha256().hashString("", UTF_8));
            properties.put(prefix + ".roles", "admin");
            properties.put(prefix + ".quota." + quota.split("=", 2)[0], quota.split("=", 2)[1]);
        });
        cluster = new LocalCluster(folder, new LocalCluster.Shape(1, 1), 0, properties).start();
        as("free").run("""
                CREATE TABLE t_local (id UInt64) ENGINE = MergeTree ORDER BY id;
                CREATE TABLE t AS t_local ENGINE = Distributed(my_cluster, default, t_local, id)
                """);
    }

    @AfterAll
    static void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aLargeInsertRunsWholeAndThenOnlyItsUsersInsertsAreRefused() {
        as("rows").run("INSERT INTO t FORMAT TSV " + "11\n".repeat(1000));

        for (HttpResponse<String> refused :
                List.of(as("rows").send("INSERT INTO t VALUES (11)"), as("rows").postRows("t", "{\"id\":11}"))) {
            assertThat(refused.statusCode()).isEqualTo(429);
            assertThat(refused.headers().firstValue("X-ClickHouse-Exception-Code"))
                    .hasValue("201");
            assertThat(refused.headers().firstValueAsLong("Retry-After").orElseThrow())
                    .isBetween(500L, 1000L);
        }
        as("free").run("INSERT INTO t VALUES (11)");
        assertThat(as("rows").run("SYSTEM FLUSH DISTRIBUTED t; SELECT count() FROM t WHERE id = 11"))
                .isEqualTo("1001");
        PrometheusScrape scrape = PrometheusScrape.parse(
                as("free").call("GET", "/actuator/prometheus?user=free").body());
        assertThat(scrape.sum("shardgate_quota_refusals_total", "user=rows", "limit=rows"))
                .isEqualTo(2);
    }

    @Test
    void bytesCountAfterDecompression() throws IOException {
        byte[] body = gzip(("INSERT INTO t FORMAT TSV " + "1\n".repeat(100_000)).getBytes(UTF_8));
        HttpResponse<String> first = as("bytes")
                .client()
                .send(as("bytes")
                        .client()
                        .request("/?user=bytes")
                        .header("Content-Encoding", "gzip")
                        .POST(HttpRequest.BodyPublishers.ofByteArray(body)));

        assertThat(first.statusCode()).isEqualTo(200);
        assertThat(as("bytes").refusalOf(THOUSAND_ROWS)).hasMessageContaining("100 bytes a second");
        assertThat(as("bytes")
                        .send(THOUSAND_ROWS)
                        .headers()
                        .firstValueAsLong("Retry-After")
                        .orElseThrow())
                .isBetween(1500L, 2000L);
    }

    @Test
    void anInsertFromAQueryCounts() {
        as("select").run("INSERT INTO t SELECT number + 100 FROM numbers(1000)");

        assertThat(as("select").refusalOf("INSERT INTO t SELECT 1").code()).isEqualTo(ErrorCode.QUOTA_EXCEEDED);
        assertThat(as("select")
                        .refusalOf("CREATE TABLE c ENGINE = MergeTree ORDER BY n AS SELECT 1 AS n")
                        .code())
                .isEqualTo(ErrorCode.QUOTA_EXCEEDED);
        assertThat(as("select").run("SHOW TABLES")).isEqualTo("t\nt_local");
    }

    @Test
    void aNativeClientIsRefusedBeforeItSendsRowsAndKeepsItsConnection() throws IOException {
        try (NativeClient client = new NativeClient(cluster.gateway().tcpPort(), ClientPackets.LATEST)) {
            client.hello("", "native", "").orThrow();
            List<List<Object>> rows = IntStream.range(0, 1000)
                    .mapToObj(row -> List.<Object>of(1L))
                    .toList();
            client.insert("INSERT INTO t VALUES", Map.of(), client.packets().rows(List.of("id UInt64"), rows))
                    .orThrow();

            assertThat(client.beginInsert("INSERT INTO t VALUES", Map.of()).code())
                    .isEqualTo(201);
            assertThat(client.query("SELECT 1").rows()).containsExactly("1");
        }
    }

    @Test
    void anUploadIsRefusedLongBeforeItsEnd() throws IOException {
        as("early").run(THOUSAND_ROWS);
        byte[] noise = new byte[200_000];
        new Random(1).nextBytes(noise);
        byte[] statementInBody =
                ("/* first */ insert into t format RowBinary\n" + new String(noise, ISO_8859_1)).getBytes(ISO_8859_1);
        String inUrl = "/?user=early&query=INSERT+INTO+t+FORMAT+RowBinary";

        assertThat(List.of(
                        statusAfter("/api/v1/tables/default/t/rows?user=early&format=CSV", "identity", new byte[0]),
                        statusAfter(inUrl, "identity", new byte[0]),
                        statusAfter(inUrl + "&query_id=a", "identity", noise),
                        statusAfter("/?user=early", "identity", statementInBody),
                        statusAfter("/?user=early", "gzip", gzip(statementInBody))))
                .containsOnly("HTTP/1.1 429");
        assertThat(as("early").run("SELECT length('" + "x".repeat(200_000) + "')"))
                .isEqualTo("200000");
    }

    @Test
    void theLoaderWaitsAsItIsToldWithoutLosingPatience() throws IOException {
        Path file = Files.writeString(folder.resolve("rows.tsv"), "12\n".repeat(200) + "13\n");
        CommandResult load = CommandResult.run(
                LoadCommand::new,
                "",
                "--url=" + cluster.gateway().url(),
                "--user=loader",
                "--bookmarks=" + folder.resolve("bookmarks"),
                "--chunk-rows=200",
                "--retry-seconds=0",
                "t",
                file);

        assertThat(load.out()).as(load.err()).contains("201 rows stored");
        assertThat(load.err().lines().filter(line -> line.startsWith("Waiting")))
                .hasSizeLessThan(2);
    }

    private static Producer as(String user) {
        return Producer.of(cluster.gateway(), "default").with("user", user);
    }

    /** Sends only the start of a long body, and returns the answer's status line. */
    private static String statusAfter(String target, String encoding, byte[] start) throws IOException {
        URI url = cluster.gateway().url();
        try (Socket socket = new Socket(url.getHost(), url.getPort())) {
            socket.setSoTimeout(30_000);
            OutputStream out = socket.getOutputStream();
            out.write(("POST " + target + " HTTP/1.1\r\nHost: " + url.getAuthority() + "\r\nContent-Encoding: "
                            + encoding + "\r\nContent-Length: 100000000\r\n\r\n")
                    .getBytes(UTF_8));
            out.write(start);
            return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8))
                    .readLine()
                    .strip();
        }
    }

    private static byte[] gzip(byte[] plain) throws IOException {
        ByteArrayOutputStream compressed = new ByteArrayOutputStream();
        try (OutputStream out = Compression.GZIP.compress(compressed)) {
            out.write(plain);
        }
        return compressed.toByteArray();
    }
}
