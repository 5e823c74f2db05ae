package io.shardgate.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.protocol.HttpStatuses;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/** Statements over ClickHouse's HTTP interface, as any producer sends them. */
public record SqlClient(URI server) {
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /** Returns the statement's output, or throws the server's error. */
    public String run(String sql) {
        return checked(post("/", "text/plain", sql.getBytes(UTF_8))).body();
    }

    public HttpResponse<String> post(String target, String contentType, byte[] body) {
        return send(
                request(target).header("Content-Type", contentType).POST(HttpRequest.BodyPublishers.ofByteArray(body)));
    }

    public HttpRequest.Builder request(String target) {
        return HttpRequest.newBuilder(server.resolve(target)).timeout(Duration.ofMinutes(2));
    }

    public HttpResponse<String> send(HttpRequest.Builder request) {
        return send(request, HttpResponse.BodyHandlers.ofString());
    }

    public <T> HttpResponse<T> send(HttpRequest.Builder request, HttpResponse.BodyHandler<T> reader) {
        try {
            return HTTP.send(request.build(), reader);
        } catch (IOException failure) {
            throw ErrorCode.NETWORK_ERROR.exception("No answer from " + server + ": " + failure, failure);
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
    }

    public static HttpResponse<String> checked(HttpResponse<String> response) {
        if (response.statusCode() / 100 != 2) {
            int code = (int) response.headers()
                    .firstValueAsLong("X-ClickHouse-Exception-Code")
                    .orElse(0);
            throw ErrorCode.of(code)
                    .exception(response.body().strip())
                    .withKind(HttpStatuses.kindOf(response.statusCode()));
        }
        return response;
    }
}
