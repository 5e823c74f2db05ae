package io.shardgate.gateway.clickhouse.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.shardgate.client.HttpConnections;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.ThreadPoolScheduler;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hc.core5.ssl.SSLContexts;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The answers here have the shape of ClickHouse 26.7's. */
class HttpClickHouseClientTest {
    private static final InsertRequest INSERT = InsertRequest.of(
            "INSERT INTO t FORMAT Native",
            Map.of("insert_deduplication_token", "a&b=c +"),
            "id-1",
            InsertRequest.BodyCompression.BLOCKS,
            "rows".getBytes(UTF_8));

    private final ThreadPoolScheduler scheduler = new ThreadPoolScheduler("test");
    private final HttpConnections connections = new HttpConnections(SSLContexts::createSystemDefault, scheduler);
    private final ClickHouseClient client = new HttpClickHouseClient(connections, "writer", "sécret");
    private final List<Seen> requests = new CopyOnWriteArrayList<>();
    private HttpServer server;
    private URI url;

    private record Seen(List<String> arguments, String authorization, String body) {}

    @BeforeEach
    void start() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.start();
        url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @AfterEach
    void stop() throws IOException {
        connections.close();
        server.stop(0);
        scheduler.close();
    }

    @Test
    void sendsAnInsertWithThePasswordOnlyInAHeader() throws Exception {
        answer(exchange -> reply(fromClickHouse(exchange), 200, ""));

        client.insert(url, INSERT, () -> false);

        assertThat(requests).singleElement().satisfies(seen -> {
            assertThat(seen.arguments())
                    .containsExactlyInAnyOrder(
                            "query=INSERT INTO t FORMAT Native",
                            "insert_deduplication_token=a&b=c +",
                            "query_id=id-1",
                            "decompress=1",
                            "wait_end_of_query=1");
            assertThat(seen.authorization()).isEqualTo("Basic d3JpdGVyOnPDqWNyZXQ=");
            assertThat(seen.body()).isEqualTo("rows");
        });
    }

    @Test
    void sendsParametersApartFromTheQueryAndReadsRows() throws Exception {
        answer(exchange -> reply(fromClickHouse(exchange), 200, """
                {"meta": [], "data": [{"s": "Code: 1. x", "quoted": "9007199254740993", "n": 1, "a": ["x"], "none": null}]}
                """));

        Row row = client.query(url, "SELECT {s:String}", Map.of("s", "a'\t\\", "a", List.of("x'", "y")))
                .get(0);

        assertThat(requests.get(0).body()).isEqualTo("SELECT {s:String}");
        assertThat(requests.get(0).arguments()).contains("param_s=a\\'\\t\\\\", "param_a=['x\\'','y']");
        assertThat(List.of(row.text("s"), row.number("quoted"), row.flag("n"), row.texts("a"), row.has("none")))
                .containsExactly("Code: 1. x", 9007199254740993L, true, List.of("x"), false);
    }

    @Test
    void anErrorHasClickHousesCodeWhateverTheStatus() {
        answer(exchange -> reply(fromClickHouse(exchange), 500, "Code: 252. DB::Exception: Too many parts\n"));

        assertThatExceptionOfType(ClickHouseException.class)
                .isThrownBy(() -> client.insert(url, INSERT, () -> false))
                .withMessage("Too many parts")
                .returns(252, ClickHouseException::code);
    }

    @Test
    void anErrorAfterStatus200IsStillAnError() {
        answer(exchange -> replyAndCut(
                exchange, "\r\n__exception__\r\ntag\r\nCode: 395. DB::Exception: No\n29 tag\r\n__exception__\r\n"));

        assertThatExceptionOfType(ClickHouseException.class)
                .isThrownBy(() -> client.insert(url, INSERT, () -> false))
                .withMessage("No")
                .returns(395, ClickHouseException::code);
    }

    @Test
    void anErrorInsideTheResultIsStillAnError() {
        answer(exchange -> reply(fromClickHouse(exchange), 200, """
                {"data": [{"n": 1}], "exception": "Code: 241. DB::Exception: Memory"}"""));

        assertThatExceptionOfType(ClickHouseException.class)
                .isThrownBy(() -> client.query(url, "SELECT 1", Map.of()))
                .returns(241, ClickHouseException::code);
    }

    @Test
    void aResultThatEndsEarlyIsNoAnswer() {
        answer(exchange -> reply(fromClickHouse(exchange), 200, "{\"data\": [{\"n\": 1}"));

        assertThatExceptionOfType(NoResponseException.class).isThrownBy(() -> client.query(url, "SELECT 1", Map.of()));
    }

    @ParameterizedTest
    @ValueSource(ints = {200, 307, 502, 503})
    void aProxysAnswerIsNoAnswerAndIsNotRetried(int status) {
        answer(exchange -> {
            exchange.getResponseHeaders().add("Location", url + "/elsewhere");
            reply(exchange, status, "");
        });

        assertInsertFails(NoResponseException.Kind.CUT_OFF, () -> false);
        assertThat(requests).hasSize(1);
    }

    @Test
    void aCutAnswerIsNoAnswer() {
        answer(exchange -> replyAndCut(exchange, ""));

        assertInsertFails(NoResponseException.Kind.CUT_OFF, () -> false);
    }

    @Test
    void aStalledServerIsGivenUp() {
        answer(exchange -> {});

        assertInsertFails(NoResponseException.Kind.TOO_SLOW, () -> !requests.isEmpty());
    }

    @Test
    void aClosedPortWasNeverReached() {
        server.stop(0);

        assertInsertFails(NoResponseException.Kind.UNREACHABLE, () -> false);
    }

    private void assertInsertFails(NoResponseException.Kind kind, BooleanSupplier shouldCancel) {
        assertThatExceptionOfType(NoResponseException.class)
                .isThrownBy(() -> client.insert(url, INSERT, shouldCancel))
                .returns(kind, NoResponseException::kind);
    }

    private void answer(HttpHandler handler) {
        server.createContext("/", exchange -> {
            requests.add(new Seen(
                    Stream.of(exchange.getRequestURI().getRawQuery().split("&"))
                            .map(argument -> URLDecoder.decode(argument, UTF_8))
                            .toList(),
                    exchange.getRequestHeaders().getFirst("Authorization"),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8)));
            handler.handle(exchange);
        });
    }

    private static HttpExchange fromClickHouse(HttpExchange exchange) {
        exchange.getResponseHeaders().add("X-ClickHouse-Summary", "{}");
        return exchange;
    }

    private static void reply(HttpExchange exchange, int status, String body) throws IOException {
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.close();
    }

    private static void replyAndCut(HttpExchange exchange, String body) throws IOException {
        fromClickHouse(exchange).sendResponseHeaders(200, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
        exchange.getResponseBody().flush();
        throw new IOException("The server closes the connection without the last chunk");
    }
}
