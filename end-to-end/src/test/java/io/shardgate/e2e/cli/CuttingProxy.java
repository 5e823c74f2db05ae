package io.shardgate.e2e.cli;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.function.Predicate;

/** Passes requests on to a gateway, and cuts the connection in place of the answers that a test chooses. */
final class CuttingProxy implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final SqlClient gateway;
    private final Predicate<String> isCut;

    /** @param isCut is given each request's method and path, one at a time, after the gateway has answered it */
    CuttingProxy(SqlClient gateway, Predicate<String> isCut) throws IOException {
        this.gateway = gateway;
        this.isCut = isCut;
        server.createContext("/", this::pass);
        server.start();
    }

    String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void pass(HttpExchange exchange) throws IOException {
        try (exchange) {
            HttpRequest.Builder request = gateway.request(
                            exchange.getRequestURI().toString())
                    .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()));
            HttpResponse<byte[]> answer = gateway.send(request, HttpResponse.BodyHandlers.ofByteArray());
            if (!isCut.test(
                    exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath())) {
                answer.headers().map().forEach((name, values) -> {
                    if (!name.equalsIgnoreCase("Transfer-Encoding")) {
                        exchange.getResponseHeaders().put(name, values);
                    }
                });
                exchange.sendResponseHeaders(
                        answer.statusCode(), answer.body().length == 0 ? -1 : answer.body().length);
                exchange.getResponseBody().write(answer.body());
            }
        }
    }
}
