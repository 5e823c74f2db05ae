package io.shardgate.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.Utf8;
import jakarta.servlet.http.HttpServletRequest;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.StringTokenizer;
import java.util.function.BiConsumer;

/**
 * Parses the parameters of a URL. The servlet API's {@code getParameter} is not used, because it consumes a body that
 * is labelled as a form, and curl labels every body so by default.
 */
public final class QueryString {
    private QueryString() {}

    /** Of a name that is given several times, the last value counts. */
    public static Map<String, String> parse(HttpServletRequest request) {
        Map<String, String> parameters = new HashMap<>();
        forEach(request, parameters::put);
        return parameters;
    }

    public static void forEach(HttpServletRequest request, BiConsumer<String, String> parameters) {
        StringTokenizer pairs = new StringTokenizer(Objects.requireNonNullElse(request.getQueryString(), ""), "&");
        while (pairs.hasMoreTokens()) {
            String pair = pairs.nextToken();
            int equals = pair.indexOf('=');
            parameters.accept(
                    decode(equals < 0 ? pair : pair.substring(0, equals)),
                    equals < 0 ? "" : decode(pair.substring(equals + 1)));
        }
    }

    /** Decodes strictly. If malformed bytes were replaced, two different deduplication tokens could become equal. */
    private static String decode(String encoded) {
        byte[] bytes = encoded.getBytes(StandardCharsets.ISO_8859_1);
        int length = 0;
        for (int at = 0; at < bytes.length; at++) {
            int next = bytes[at] == '+' ? ' ' : bytes[at] & 0xFF;
            if (next == '%') {
                next = at + 2 < bytes.length ? Ascii.hexValue(bytes[at + 1]) << 4 | Ascii.hexValue(bytes[at + 2]) : -1;
                at += 2;
            }
            if (next < 0) {
                throw malformed();
            }
            bytes[length++] = (byte) next;
        }
        if (!Utf8.isValid(bytes, 0, length)) {
            throw malformed();
        }
        return new String(bytes, 0, length, UTF_8);
    }

    private static ShardgateException malformed() {
        return ErrorCode.BAD_ARGUMENTS.exception("A parameter in the URL is not percent-encoded UTF-8. Write % as %25");
    }
}
