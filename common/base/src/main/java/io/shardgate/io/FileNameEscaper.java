package io.shardgate.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.HexFormat;

/**
 * Turns a user's name for something into a safe name for a file or a ZooKeeper node, and back. Every byte other than an
 * ASCII letter, a digit or {@code _} is percent-encoded.
 */
public final class FileNameEscaper {
    private FileNameEscaper() {}

    public static String escape(String name) {
        StringBuilder escaped = new StringBuilder();
        for (byte each : name.getBytes(UTF_8)) {
            if (each == '_' || (each > 0 && Character.isLetterOrDigit(each))) {
                escaped.append((char) each);
            } else {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits(each));
            }
        }
        return escaped.toString();
    }

    public static String unescape(String escaped) {
        return URLDecoder.decode(escaped, UTF_8);
    }
}
