package io.shardgate.e2e.gateways;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.SqlClient;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/** A load balancer that sends each request to the next gateway that runs. */
final class RoundRobinProxy implements AutoCloseable {
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    private final List<ClusterMember> gateways;
    private int turn;

    RoundRobinProxy(List<ClusterMember> gateways) throws IOException {
        this.gateways = gateways;
        server.createContext("/", this::pass);
        server.start();
    }

    URI url() {
        return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void pass(HttpExchange exchange) throws IOException {
        try (exchange) {
            List<ClusterMember> running =
                    gateways.stream().filter(ClusterMember::isRunning).toList();
            SqlClient gateway =
                    new SqlClient(running.get(turn++ % running.size()).url());
            HttpRequest.Builder request = gateway.request(
                            exchange.getRequestURI().toString())
                    .method(
                            exchange.getRequestMethod(),
                            HttpRequest.BodyPublishers.ofByteArray(
                                    exchange.getRequestBody().readAllBytes()));
            exchange.getRequestHeaders()
                    .getOrDefault("Content-Type", List.of())
                    .forEach(type -> request.header("Content-Type", type));
            HttpResponse<byte[]> answer = gateway.send(request, HttpResponse.BodyHandlers.ofByteArray());
            answer.headers().map().forEach((name, values) -> {
                if (!name.equalsIgnoreCase("Transfer-Encoding")) {
                    exchange.getResponseHeaders().put(name, values);
                }
            });
            exchange.sendResponseHeaders(answer.statusCode(), answer.body().length == 0 ? -1 : answer.body().length);
            exchange.getResponseBody().write(answer.body());
        }
    }
}
