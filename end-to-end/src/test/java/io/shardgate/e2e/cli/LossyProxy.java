package io.shardgate.e2e.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;

/** Passes every request on to a gateway, and loses the answers to chosen inserts. */
final class LossyProxy implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final SqlClient gateway;
    private final Set<Integer> lost;
    private final AtomicInteger inserts = new AtomicInteger();

    /** @param lost the inserts' numbers, from 1 */
    LossyProxy(SqlClient gateway, Integer... lost) throws IOException {
        this.gateway = gateway;
        this.lost = Set.of(lost);
        server.createContext("/", this::pass);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    int inserts() {
        return inserts.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void pass(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpRequest.Builder request = gateway.request(
                            exchange.getRequestURI().toString())
                    .POST(HttpRequest.BodyPublishers.ofByteArray(
                            exchange.getRequestBody().readAllBytes()));
            String encoding = exchange.getRequestHeaders().getFirst("Content-Encoding");
            HttpResponse<String> answer =
                    gateway.send(encoding == null ? request : request.header("Content-Encoding", encoding));
            boolean isInsert = answer.headers().firstValue("X-Shardgate-State").isPresent();
            if (isInsert && lost.contains(inserts.incrementAndGet())) {
                return;
            }
            byte[] body = answer.body().getBytes(UTF_8);
            exchange.getResponseHeaders().putAll(answer.headers().map());
            exchange.sendResponseHeaders(answer.statusCode(), body.length == 0 ? -1 : body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
