package io.shardgate.e2e.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Statements through a gateway in front of ClickHouse. */
@Tag("slow")
class PassThroughTest {
    private static final String SLOW = "SELECT sum(sleepEachRow(0.1)) FROM numbers(3000) SETTINGS max_block_size = 1";

    @RegisterExtension
    final ClickHouseCluster cluster = new ClickHouseCluster();

    private Producer gateway;

    @BeforeEach
    void createTables() {
        cluster.createTables("events", "id UInt32, name String", "id");
        gateway = cluster.gateway();
        // DDL through the gateway makes it read the schema now.
        gateway.run("DROP TABLE IF EXISTS nothing");
    }

    @Test
    void relaysRequestsAndResponsesAsTheyAre() throws IOException {
        Producer asking = gateway.with("param_n", 2).with("query_id", "a b").with("session_timezone", "Asia/Tokyo");
        HttpResponse<String> answer = asking.send(
                "SELECT {n:UInt8}, queryID(), currentUser(), $$;$$ QUALIFY row_number() OVER () = 1 FORMAT CSV;");
        assertThat(answer.body()).isEqualTo("2,\"a b\",\"default\",\";\"\n");
        assertThat(answer.headers().firstValue("X-ClickHouse-Timezone")).contains("Asia/Tokyo");
        assertThat(answer.headers().firstValue("X-ClickHouse-Summary").orElseThrow())
                .contains("read_rows");

        assertThat(gateway.with("client_protocol_version", 54460)
                        .runForBytes("SELECT 7 AS n FORMAT Native")
                        .chars())
                .startsWith(1, 0, 2, 0xFF)
                .endsWith((int) '8', 0, 7);

        HttpResponse<String> refusal = gateway.send("CREATE TABLE bad (a UInt8 CODEC(Nope)) ORDER BY a");
        assertThat(refusal.headers().firstValue("X-ClickHouse-Exception-Code")).contains("432");
        assertThat(gateway.call("GET", "/?query=DROP+TABLE+{db}.events").body()).contains("READONLY");

        ByteArrayOutputStream zipped = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(zipped)) {
            out.write("SELECT 7".getBytes(UTF_8));
        }
        HttpRequest.Builder request = gateway.client()
                .request("/?enable_http_compression=1")
                .headers("Content-Encoding", "gzip", "Accept-Encoding", "gzip")
                .POST(HttpRequest.BodyPublishers.ofByteArray(zipped.toByteArray()));
        assertThat(new GZIPInputStream(gateway.client()
                        .send(request, HttpResponse.BodyHandlers.ofInputStream())
                        .body()))
                .hasContent("7");

        String form = """
                --b\r
                Content-Disposition: form-data; name="query"\r
                \r
                SELECT sum(a) + {n:UInt8} FROM e\r
                --b\r
                Content-Disposition: form-data; name="param_n"\r
                \r
                10\r
                --b\r
                Content-Disposition: form-data; name="e"; filename="e.tsv"\r
                \r
                1
                2\r
                --b--\r
                """;
        assertThat(gateway.client()
                        .post("/?e_structure=a+UInt8", "multipart/form-data; boundary=b", form.getBytes(UTF_8))
                        .body())
                .isEqualTo("13\n");
    }

    @Test
    void keepsTheLastOfManyProgressHeaders() {
        Producer watching = gateway.with("send_progress_in_http_headers", 1)
                .with("http_headers_progress_interval_ms", 0)
                .with("interactive_delay", 1);
        HttpResponse<String> answer =
                watching.send("SELECT sum(sleepEachRow(0.001)) FROM numbers(400) SETTINGS max_block_size = 1");
        assertThat(answer.body()).isEqualTo("0\n");
        assertThat(answer.headers().allValues("X-ClickHouse-Progress")).hasSize(1);
    }

    @Test
    void streamsAResultAndBreaksOffWhereClickHouseDoes() {
        String sql = "SELECT number, throwIf(number = 2000000, 'late') FROM system.numbers";
        HttpResponse<InputStream> answer = gateway.client()
                .send(
                        gateway.client().request("/").POST(HttpRequest.BodyPublishers.ofString(sql)),
                        HttpResponse.BodyHandlers.ofInputStream());
        assertThat(answer.statusCode()).isEqualTo(200);
        assertThatThrownBy(() -> answer.body().transferTo(OutputStream.nullOutputStream()))
                .isInstanceOf(IOException.class);
    }

    @Test
    void streamsTheEndlessResultOfAStatementThatItDoesNotRecognise() throws IOException {
        HttpRequest.Builder request = gateway.client()
                .request("/?implicit_select=1")
                .POST(HttpRequest.BodyPublishers.ofString("number FROM system.numbers"));
        try (InputStream result = gateway.client()
                .send(request, HttpResponse.BodyHandlers.ofInputStream())
                .body()) {
            List<String> lines =
                    new String(result.readNBytes(1 << 20), UTF_8).lines().toList();
            assertThat(lines.get(100_000)).isEqualTo("100000");
        }
    }

    @Test
    void killsAQueryWhoseClientHasLeft() throws IOException {
        Socket client = startSlowQuery(gateway, "left");
        await().until(() -> running("left") == 1);
        client.close();
        await().until(() -> running("left") == 0);
    }

    @Test
    void runsScriptsAndHonoursTheirSessionInInserts() {
        Producer session = gateway.with("session_id", cluster.database());
        SqlClient bare = session.client();
        String target = "/?session_id=" + cluster.database();
        session.run("USE DATABASE {db}; SET insert_shard_id = 3, param_name = 'set', max_threads = 3");

        String script = "INSERT INTO events VALUES (0, {name:String}); SYSTEM FLUSH DISTRIBUTED events;"
                + " SELECT count() FROM system.distribution_queue WHERE data_files > 0 AND database = currentDatabase();"
                + " SELECT name, getSetting('max_threads') FROM events";
        assertThat(bare.post(target, "text/plain", script.getBytes(UTF_8)).body())
                .isEqualTo("0\nset\t3\n");
        assertThat(cluster.shard(3).count("events_local")).isEqualTo(1);

        assertThat(session.refusalOf("CREATE TEMPORARY TABLE events (id UInt32); INSERT INTO events VALUES (1)"))
                .hasMessageContainingAll("Statement 2 failed", "temporary table");
        assertThat(session.refusalOf(
                        "DROP TABLE events; INSERT INTO events VALUES (1, ''); SELECT * FROM missing; SELECT 1"))
                .hasMessageContainingAll("Statement 3 failed", "UNKNOWN_TABLE");
        assertThat(session.refusalOf("SET session_timezone = 'Asia/Tokyo'; INSERT INTO events VALUES (1, '')"))
                .hasMessageContainingAll("SET of this session", "session_timezone");
    }

    @Test
    void movesToTheNextServerButNotWithASession() {
        Producer session = gateway.with("session_id", cluster.database());
        session.run("SET max_threads = 3");
        cluster.server(1).kill();

        // A connection that was used a moment ago is not checked, so the first try may be cut off and get code 210.
        await().ignoreExceptionsMatching(
                        failure -> failure instanceof ShardgateException ours && ours.code() == ErrorCode.NETWORK_ERROR)
                .until(() ->
                        gateway.number("SELECT tcpPort()") == cluster.server(2).tcpPort());
        assertThat(session.refusalOf("SELECT 1").code()).isEqualTo(ErrorCode.SESSION_NOT_FOUND);
        assertThat(session.run("SELECT 1")).isEqualTo("1");
    }

    @Test
    void ordersChangesAfterQueuedRowsAndBeforeLaterInserts() {
        gateway.run("INSERT INTO events VALUES (0, 'before'); TRUNCATE events_local");
        gateway.run("SYSTEM FLUSH DISTRIBUTED events; INSERT INTO events SELECT number, 'selected' FROM numbers(3)");
        assertThat(gateway.run("SELECT name, count() FROM events GROUP BY name"))
                .isEqualTo("selected\t3");

        cluster.server(3).kill();
        gateway.run("INSERT INTO events VALUES (2, 'waiting')");
        assertThat(gateway.refusalOf("DROP TABLE events")).hasMessageContaining("queued for shard 3");
        cluster.server(3).start();
        await().ignoreExceptions()
                .until(() -> gateway.run("SYSTEM FLUSH DISTRIBUTED events").isEmpty());

        assertThat(gateway.inForeground().run("""
                ALTER TABLE events_local ADD COLUMN added UInt8; ALTER TABLE events ADD COLUMN added UInt8;
                INSERT INTO events (id, added) VALUES (0, 9); SELECT max(added) FROM events_local
                """)).isEqualTo("9");
    }

    @Test
    void letsACallerDoOnlyWhatClickHouseWould() {
        Producer reader = gateway.with("user", "reader").with("password", "reading");
        assertThat(reader.run("SELECT currentUser()")).isEqualTo("reader");
        assertThat(reader.refusalOf("INSERT INTO events VALUES (1, '')").code()).isEqualTo(ErrorCode.ACCESS_DENIED);
        assertThat(reader.postRows("events", "{\"id\": 1}").statusCode()).isEqualTo(403);
        assertThat(reader.with("password", "wrong")
                        .refusalOf("INSERT INTO events VALUES (1, '')")
                        .code())
                .isEqualTo(ErrorCode.AUTHENTICATION_FAILED);
        assertThat(gateway.with("user", "shardgate").refusalOf("SELECT 1").code())
                .isEqualTo(ErrorCode.AUTHENTICATION_FAILED);
        assertThat(gateway.refusalOf("INSERT INTO events FORMAT Nope\n1").code())
                .isEqualTo(ErrorCode.UNKNOWN_FORMAT);
        assertThat(gateway.run("SYSTEM FLUSH DISTRIBUTED events; SELECT count() FROM events"))
                .isEqualTo("0");
    }

    @Test
    void appliesRolesAndLoginsAndKeepsThreadsForInserts() throws IOException {
        String hashOfOwn = cluster.shard(1).run("SELECT hex(SHA256('own'))");
        ClusterMember member = cluster.newGateway("secured")
                .with("server.tomcat.threads.max", 8)
                .with("server.tomcat.threads.min-spare", 1);
        Map.of("ann", "read", "bob", "insert")
                .forEach((name, role) -> member.with("shardgate.security.users." + name + ".password-hash", hashOfOwn)
                        .with("shardgate.security.users." + name + ".roles", role));
        member.with("shardgate.clickhouse.logins.ann.user", "reader")
                .with("shardgate.clickhouse.logins.ann.password", "reading")
                .start();
        Producer ann =
                Producer.of(member, cluster.database()).with("user", "ann").with("password", "own");
        Producer bob = ann.with("user", "bob");

        assertThat(ann.run("SELECT currentUser(), count() FROM events")).isEqualTo("reader\t0");
        for (String sql :
                List.of("DROP TABLE events", "INSERT INTO events VALUES (1, '')", "SYSTEM STOP DISTRIBUTED SENDS")) {
            assertThat(ann.refusalOf(sql)).hasMessageContaining("needs the role");
        }
        assertThat(ann.with("dialect", "polyglot").refusalOf("SELECT 1")).hasMessageContaining("needs the role");
        assertThat(bob.refusalOf("SELECT 1")).hasMessageContaining("has no login");

        List<Socket> waiting = List.of(startSlowQuery(ann, "busy1"), startSlowQuery(ann, "busy2"));
        await().until(() -> running("busy") == 2);
        assertThat(ann.refusalOf("SELECT 1")).hasMessageContaining("keeps its other threads for inserts");
        bob.inForeground().run("INSERT INTO events VALUES (1, '')");
        assertThat(cluster.shard(1).count("events")).isEqualTo(1);
        for (Socket client : waiting) {
            client.close();
        }
        await().until(() -> running("busy") == 0);
    }

    private long running(String idPrefix) {
        return cluster.servers().stream()
                .mapToLong(
                        server -> server.in("system").count("processes WHERE startsWith(query_id, '" + idPrefix + "')"))
                .sum();
    }

    private static Socket startSlowQuery(Producer producer, String id) throws IOException {
        StringBuilder target = new StringBuilder("/?query_id=" + id + "&query=" + URLEncoder.encode(SLOW, UTF_8));
        producer.settings()
                .forEach((name, value) ->
                        target.append('&').append(name).append('=').append(value));
        URI url = producer.server().get();
        Socket socket = new Socket(url.getHost(), url.getPort());
        socket.getOutputStream().write(("GET " + target + " HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n").getBytes(UTF_8));
        return socket;
    }
}
