package io.shardgate.sql.ast;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;

/** Applies and removes ClickHouse's backslash escapes, which quoted text and query parameters use. */
public final class SqlEscapes {
    private static final String LETTERS = "abefnrtv0";
    private static final String CONTROLS = "\007\b\033\f\n\r\t\013\0";

    /**
     * A backslash before one of these characters is dropped. Before any other that is no escape it stays, so that LIKE
     * patterns and regular expressions are easy to write.
     */
    private static final String SELF_ESCAPING = "\\'\"`/=";

    private SqlEscapes() {}

    public static String quote(String text, char quote) {
        StringBuilder quoted = new StringBuilder(text.length() + 2).append(quote);
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            int control = CONTROLS.indexOf(c);
            if (control >= 0 || c == quote || c == '\\') {
                quoted.append('\\');
            }
            quoted.append(control >= 0 ? LETTERS.charAt(control) : c);
        }
        return quoted.append(quote).toString();
    }

    /** Returns the unescaped content of a token that begins and ends with a quote. */
    public static String unquote(String token) {
        return unescape(token.substring(1, token.length() - 1), token.charAt(0));
    }

    public static String unescape(String text) {
        return unescape(text, '\\');
    }

    private static String unescape(String text, char doubled) {
        if (text.indexOf('\\') < 0 && text.indexOf(doubled) < 0) {
            return text;
        }
        byte[] source = text.getBytes(UTF_8);
        ByteBuffer plain = ByteBuffer.allocate(source.length);
        int next = 0;
        while (next < source.length) {
            byte b = source[next++];
            if (b == '\\' && next < source.length) {
                next = appendEscape(source, next, plain);
            } else {
                plain.put(b);
                next += b == doubled ? 1 : 0;
            }
        }
        try {
            return UTF_8.newDecoder().decode(plain.flip()).toString();
        } catch (CharacterCodingException e) {
            throw ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE.exception(
                    "The \\x escapes of a string do not make UTF-8 text. Write other bytes as unhex('…')", e);
        }
    }

    /** Returns the position after the escape. */
    private static int appendEscape(byte[] source, int at, ByteBuffer plain) {
        int c = source[at] & 0xFF;
        if (c == 'x') {
            if (at + 2 >= source.length
                    || !HexFormat.isHexDigit(source[at + 1])
                    || !HexFormat.isHexDigit(source[at + 2])) {
                throw ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE.exception(
                        "\\x must be followed by two hexadecimal digits. Write a backslash as \\\\");
            }
            plain.put((byte) (HexFormat.fromHexDigit(source[at + 1]) << 4 | HexFormat.fromHexDigit(source[at + 2])));
            return at + 3;
        }
        if (LETTERS.indexOf(c) >= 0) {
            plain.put((byte) CONTROLS.charAt(LETTERS.indexOf(c)));
        } else if (c < ' ' || SELF_ESCAPING.indexOf(c) >= 0) {
            plain.put((byte) c);
        } else {
            plain.put((byte) '\\').put((byte) c);
        }
        return at + 1;
    }
}
