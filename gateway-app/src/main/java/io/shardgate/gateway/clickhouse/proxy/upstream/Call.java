package io.shardgate.gateway.clickhouse.proxy.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.auth.Credentials;
import java.net.URI;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.io.entity.StringEntity;
import org.jspecify.annotations.Nullable;

/** A request to ClickHouse, which can be sent to any server. It carries only the credentials that it is given. */
public final class Call {

    private final String method;
    private final HttpEntity body;
    private final List<String> parameters = new ArrayList<>();
    private final Map<String, String> headers = new LinkedHashMap<>();
    private @Nullable URI lastServer;

    /** @param body can be written more than once */
    public Call(String method, Credentials credentials, HttpEntity body) {
        this.method = method;
        this.body = body;
        String pair = credentials.name() + ":" + credentials.password();
        headers.put(HttpHeaders.AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }

    public static Call of(Credentials credentials, String sql) {
        return new Call("POST", credentials, new StringEntity(sql, UTF_8));
    }

    public Call parameter(String name, String value) {
        parameters.add(encode(name) + "=" + encode(value));
        return this;
    }

    public Call header(String name, String value) {
        headers.put(name, value);
        return this;
    }

    /** The server that it was last sent to. */
    public Optional<URI> server() {
        return Optional.ofNullable(lastServer);
    }

    HttpUriRequestBase to(URI server) {
        lastServer = server;
        HttpUriRequestBase request =
                new HttpUriRequestBase(method, server.resolve("/?" + String.join("&", parameters)));
        headers.forEach(request::setHeader);
        request.setEntity(body);
        return request;
    }

    private static String encode(String text) {
        return URLEncoder.encode(text, UTF_8).replace("+", "%20");
    }
}
