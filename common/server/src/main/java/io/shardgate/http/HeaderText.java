package io.shardgate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.text.Utf8;
import jakarta.servlet.http.HttpServletRequest;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and writes users' text in HTTP headers. */
public final class HeaderText {
    private static final int MAX_LENGTH = 1000;
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]");

    private HeaderText() {}

    /**
     * Returns a header's value decoded as UTF-8, or null. Tomcat decodes headers as Latin-1, from which the original
     * bytes can be recovered.
     */
    public static @Nullable String read(HttpServletRequest request, String name) {
        String value = request.getHeader(name);
        if (value == null) {
            return null;
        }
        byte[] bytes = value.getBytes(ISO_8859_1);
        if (!Utf8.isValid(bytes, 0, bytes.length)) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The header " + name
                    + " is not UTF-8. Send it in UTF-8, or give its value in the URL, percent-encoded");
        }
        return new String(bytes, UTF_8);
    }

    /** Makes a text short and printable. An oversized response header would fail a request that has succeeded. */
    static String shortened(String text) {
        return UNPRINTABLE
                .matcher(text.substring(0, Math.min(MAX_LENGTH, text.length())))
                .replaceAll("?");
    }
}
