package io.shardgate.text.json;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.shardgate.text.Ascii;
import java.util.Arrays;

/** RFC 8259's grammar of the tokens without quotes: numbers, {@code true}, {@code false} and {@code null}. */
public final class JsonWords {
    public static final int INVALID = -1;

    private static final byte[] NULL = "null".getBytes(US_ASCII);
    private static final byte[] TRUE = "true".getBytes(US_ASCII);
    private static final byte[] FALSE = "false".getBytes(US_ASCII);

    private JsonWords() {}

    /** Returns the end of the word that starts here, or {@link #INVALID} if none does. */
    public static int end(byte[] text, int start, int to) {
        return switch (peek(text, start, to)) {
            case 'n' -> endOfKeyword(NULL, text, start, to);
            case 't' -> endOfKeyword(TRUE, text, start, to);
            case 'f' -> endOfKeyword(FALSE, text, start, to);
            default -> endOfNumber(text, start, to);
        };
    }

    private static int endOfKeyword(byte[] keyword, byte[] text, int start, int to) {
        int end = Math.min(to, start + keyword.length);
        return Arrays.equals(text, start, end, keyword, 0, keyword.length) ? end : INVALID;
    }

    private static int endOfNumber(byte[] text, int start, int to) {
        int digits = peek(text, start, to) == '-' ? start + 1 : start;
        int at = peek(text, digits, to) == '0' ? digits + 1 : endOfDigits(text, digits, to);
        if (peek(text, at, to) == '.') {
            at = endOfDigits(text, at + 1, to);
        }
        return (peek(text, at, to) | ' ') == 'e' ? endOfDigits(text, Ascii.skipSign(text, at + 1, to), to) : at;
    }

    private static int endOfDigits(byte[] text, int start, int to) {
        return Ascii.isDigit(peek(text, start, to)) ? Ascii.skipDigits(text, start, to) : INVALID;
    }

    private static int peek(byte[] text, int at, int to) {
        return at >= 0 && at < to ? text[at] : 0;
    }
}
