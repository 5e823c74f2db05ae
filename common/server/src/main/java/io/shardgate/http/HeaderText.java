package io.shardgate.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.text.Utf8;
import jakarta.servlet.http.HttpServletRequest;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Users' text in headers. */
public final class HeaderText {
    private static final int MAX_LENGTH = 1000;
    private static final Pattern UNPRINTABLE = Pattern.compile("[^ -~]");

    private HeaderText() {}

    /** The container reads every header as Latin-1, which keeps its bytes. They must be UTF-8. */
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

    /** Printable and short, since an oversized header would fail a request that has succeeded. */
    static String shortened(String text) {
        return UNPRINTABLE
                .matcher(text.substring(0, Math.min(MAX_LENGTH, text.length())))
                .replaceAll("?");
    }

    /** For a request that has no ID of its own. It need not be secret, which spares the secure generator's lock. */
    static String randomId() {
        return new UUID(
                        ThreadLocalRandom.current().nextLong(),
                        ThreadLocalRandom.current().nextLong())
                .toString();
    }
}
