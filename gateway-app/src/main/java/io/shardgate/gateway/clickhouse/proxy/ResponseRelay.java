package io.shardgate.gateway.clickhouse.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.gateway.clickhouse.proxy.upstream.Reply;
import io.shardgate.http.connection.ClientConnection;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hc.core5.http.Header;

/** Copies a server's response to the client. */
final class ResponseRelay {

    private static final int BUFFER_BYTES = 64 << 10;
    private static final String EXCEPTION = "DB::Exception: ";
    private static final Set<String> HEADERS = Set.of(
            "content-type",
            "content-encoding",
            "content-disposition",
            "retry-after",
            "www-authenticate",
            "age",
            "expires");
    private static final Set<String> FORMAT_HEADERS =
            Set.of("content-type", "x-clickhouse-format", "x-clickhouse-timezone");

    private ResponseRelay() {}

    /**
     * Passes each part of the body on as it comes. After an error that follows status 200, ClickHouse leaves its
     * response without an end, and so does this.
     *
     * @throws IOException if either side has broken off
     */
    static void stream(Reply reply, InputStream body, HttpServletResponse response, ClientConnection client)
            throws IOException {
        copyHead(reply, response);
        OutputStream out = response.getOutputStream();
        byte[] buffer = new byte[BUFFER_BYTES];
        while (true) {
            int count;
            try {
                count = body.read(buffer);
            } catch (IOException cutOff) {
                out.flush();
                client.abort();
                throw cutOff;
            }
            if (count < 0) {
                return;
            }
            out.write(buffer, 0, count);
            out.flush();
        }
    }

    /** Answers a script with the error of one of its statements, under ClickHouse's own code and status. */
    static void fail(Reply reply, InputStream body, String prefix, HttpServletResponse response) throws IOException {
        String text = new String(body.readNBytes(BUFFER_BYTES), UTF_8);
        int message = text.contains(EXCEPTION) ? text.indexOf(EXCEPTION) + EXCEPTION.length() : 0;
        copyHead(reply, response);
        response.setStatus(reply.status() == 200 ? HttpServletResponse.SC_INTERNAL_SERVER_ERROR : reply.status());
        response.getOutputStream()
                .write((text.substring(0, message) + prefix + text.substring(message)).getBytes(UTF_8));
    }

    static void copyFormat(Reply reply, HttpServletResponse response) {
        copyHeaders(reply, FORMAT_HEADERS::contains, response);
    }

    private static void copyHead(Reply reply, HttpServletResponse response) {
        response.setStatus(reply.status());
        copyHeaders(reply, name -> name.startsWith("x-clickhouse-") || HEADERS.contains(name), response);
    }

    /** Of a header that is repeated, as the progress is, the last counts. */
    private static void copyHeaders(Reply reply, Predicate<String> isWanted, HttpServletResponse response) {
        for (Header header : reply.headers()) {
            if (isWanted.test(header.getName().toLowerCase(Locale.ROOT))) {
                response.setHeader(header.getName(), header.getValue());
            }
        }
    }
}
