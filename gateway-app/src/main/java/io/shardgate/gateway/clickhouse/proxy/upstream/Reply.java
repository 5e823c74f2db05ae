package io.shardgate.gateway.clickhouse.proxy.upstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.client.HttpConnections;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.Optional;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;

/** A server's response, whose body is still to be read. Closing it before the body's end closes the connection. */
public record Reply(URI server, HttpConnections.Exchange exchange) implements AutoCloseable {

    private static final int MAX_TEXT_BYTES = 64 << 10;

    public int status() {
        return exchange.response().getCode();
    }

    public List<Header> headers() {
        return List.of(exchange.response().getHeaders());
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(exchange.response().getLastHeader(name)).map(Header::getValue);
    }

    /** ClickHouse's code for the failure, or 0. With progress headers, a failure may come with status 200. */
    public int errorCode() {
        Header code = exchange.response().getLastHeader("X-ClickHouse-Exception-Code");
        return code != null && code.getValue().matches("\\d{1,9}") ? Integer.parseInt(code.getValue()) : 0;
    }

    public boolean isSuccess() {
        return status() == 200 && errorCode() == 0;
    }

    public InputStream body() throws IOException {
        HttpEntity entity = exchange.response().getEntity();
        return entity == null ? InputStream.nullInputStream() : entity.getContent();
    }

    /** Reads a body that is short and not compressed. */
    public String text() throws IOException {
        return new String(body().readNBytes(MAX_TEXT_BYTES), UTF_8);
    }

    @Override
    public void close() {
        exchange.close();
    }
}
