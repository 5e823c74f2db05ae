package io.shardgate.gateway.clickhouse.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.shardgate.client.HttpConnections;
import io.shardgate.client.NoResponseException;
import io.shardgate.concurrent.Deadline;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.Base64;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.http.io.entity.StringEntity;

/** The {@link ClickHouseClient} that speaks HTTP. The password goes only in a header. */
public final class HttpClickHouseClient implements ClickHouseClient {
    private static final Duration QUERY_TIMEOUT = Duration.ofSeconds(10);

    private final HttpConnections connections;
    private final String authorization;

    public HttpClickHouseClient(HttpConnections connections, String user, String password) {
        this.connections = connections;
        authorization = "Basic " + Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    }

    @Override
    public List<Row> query(URI server, String sql, Map<String, ?> parameters, Map<String, String> settings)
            throws NoResponseException, ClickHouseException {
        Map<String, String> arguments = new LinkedHashMap<>(settings);
        // This format is one document, so a result that ends early cannot pass for a shorter one.
        arguments.put("default_format", "JSON");
        arguments.put("wait_end_of_query", "1");
        parameters.forEach((name, value) -> arguments.put("param_" + name, parameterText(value)));
        return post(server, arguments, new StringEntity(sql, UTF_8), Deadline.after(QUERY_TIMEOUT)::hasPassed)
                .rows();
    }

    @Override
    public void insert(URI server, InsertRequest request, BooleanSupplier shouldCancel)
            throws NoResponseException, ClickHouseException {
        Map<String, String> arguments = new LinkedHashMap<>(request.settings());
        arguments.put("query", request.statement());
        arguments.put("query_id", request.queryId());
        arguments.put("wait_end_of_query", "1");
        if (request.compression() == InsertRequest.BodyCompression.BLOCKS) {
            arguments.put("decompress", "1");
        }
        HttpEntity body = new EntityTemplate(
                request.bytes(), ContentType.APPLICATION_OCTET_STREAM, null, request.body()::writeTo);
        post(server, arguments, body, shouldCancel).requireConfirmation();
    }

    private Answer post(URI server, Map<String, String> arguments, HttpEntity body, BooleanSupplier shouldCancel)
            throws NoResponseException {
        HttpPost post = new HttpPost(server.resolve("/?"
                + arguments.entrySet().stream()
                        .map(argument -> encode(argument.getKey()) + "=" + encode(argument.getValue()))
                        .collect(joining("&"))));
        post.setHeader(HttpHeaders.AUTHORIZATION, authorization);
        post.setHeader(HttpHeaders.USER_AGENT, "Shardgate");
        post.setEntity(body);
        String who = "ClickHouse at " + server;
        try (HttpConnections.Exchange exchange = connections.open(post, who, shouldCancel)) {
            return Answer.read(who, exchange.response());
        } catch (IOException failure) {
            throw HttpConnections.noResponse(who, shouldCancel, failure);
        }
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }

    /** ClickHouse reads a parameter as it does a field of TabSeparated. */
    private static String parameterText(Object value) {
        return value instanceof Collection<?> elements
                ? elements.stream()
                        .map(element -> element instanceof Number ? element.toString() : "'" + escape(element) + "'")
                        .collect(joining(",", "[", "]"))
                : escape(value);
    }

    private static String escape(Object value) {
        return value.toString()
                .replace("\\", "\\\\")
                .replace("'", "\\'")
                .replace("\t", "\\t")
                .replace("\r", "\\r")
                .replace("\n", "\\n");
    }
}
