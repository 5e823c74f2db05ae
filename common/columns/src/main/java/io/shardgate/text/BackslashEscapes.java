package io.shardgate.text;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;

/** Writes and reads the backslash escapes of SQL strings and TabSeparated. */
public final class BackslashEscapes {
    private BackslashEscapes() {}

    public static void escape(byte[] text, int from, int to, TextBuffer into) {
        int plain = from;
        for (int i = from; i < to; i++) {
            int letter = switch (text[i]) {
                case '\\', '\'' -> text[i];
                case '\b' -> 'b';
                case '\f' -> 'f';
                case '\n' -> 'n';
                case '\r' -> 'r';
                case '\t' -> 't';
                case 0 -> '0';
                default -> -1;
            };
            if (letter >= 0) {
                into.append(text, plain, i).append('\\').append(letter);
                plain = i + 1;
            }
        }
        into.append(text, plain, to);
    }

    /**
     * Decodes the escapes. As in ClickHouse, a backslash that begins no escape is kept, so that {@code \%} survives.
     */
    public static void unescape(byte[] text, int from, int to, TextBuffer into) {
        for (int at = from; at < to; ) {
            at = unescapeOne(text, at, to, into);
        }
    }

    /** Decodes the content of a string in single quotes, where a quote may also be written twice. */
    public static void unescapeQuoted(byte[] text, int from, int to, TextBuffer into) {
        for (int at = from; at < to; ) {
            at = unescapeOne(text, text[at] == '\'' ? at + 1 : at, to, into);
        }
    }

    private static int unescapeOne(byte[] text, int at, int to, TextBuffer into) {
        if (text[at] != '\\') {
            into.append(text[at]);
            return at + 1;
        }
        if (at + 1 == to) {
            throw badEscape(text, at, to);
        }
        byte letter = text[at + 1];
        switch (letter) {
            case 'x' -> {
                int value = to - at < 4 ? -1 : Ascii.hexValue(text[at + 2]) << 4 | Ascii.hexValue(text[at + 3]);
                if (value < 0) {
                    throw badEscape(text, at, Math.min(to, at + 4));
                }
                into.append(value);
                return at + 4;
            }
            case 'a' -> into.append(0x07);
            case 'b' -> into.append('\b');
            case 'e' -> into.append(0x1B);
            case 'f' -> into.append('\f');
            case 'n' -> into.append('\n');
            case 'r' -> into.append('\r');
            case 't' -> into.append('\t');
            case 'v' -> into.append(0x0B);
            case '0' -> into.append(0);
            case '\\', '\'', '"', '`', '/', '=' -> into.append(letter);
            default -> into.append(text, letter >= 0 && letter < ' ' ? at + 1 : at, at + 2);
        }
        return at + 2;
    }

    private static ShardgateException badEscape(byte[] text, int from, int to) {
        String escape = ParseErrors.excerpt(text, from, to);
        return ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE
                .exception("The escape '" + escape + "' is incomplete. Write a backslash as \\\\")
                .withDetail("value", escape);
    }
}
