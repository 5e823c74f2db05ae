package io.shardgate.text.json;

import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.Escaper;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import java.util.HexFormat;

/** Escapes and unescapes the contents of JSON strings. */
public final class JsonEscapes {
    private static final String LETTERS = "\"\\/bfnrt";
    private static final String MEANINGS = "\"\\/\b\f\n\r\t";
    private static final HexFormat HEX = HexFormat.of().withUpperCase();
    private static final int UNICODE_ESCAPE = 6;

    private JsonEscapes() {}

    /**
     * Unescapes a string's contents. They cannot end in a lone backslash, since that would have escaped the closing
     * quote.
     */
    public static void unescape(byte[] text, int from, int to, boolean keepsBadEscapes, TextBuffer into) {
        int plain = from;
        for (int at = Ascii.indexOf(text, from, to, '\\'); at < to; at = Ascii.indexOf(text, at, to, '\\')) {
            into.append(text, plain, at);
            int letter = LETTERS.indexOf(text[at + 1]);
            if (letter >= 0 || text[at + 1] == '\'') {
                into.append(letter >= 0 ? MEANINGS.charAt(letter) : '\'');
                at += 2;
            } else {
                at = unescapeCodePoint(text, at, to, keepsBadEscapes, into);
            }
            plain = at;
        }
        into.append(text, plain, to);
    }

    /** Returns an escaper that, as in ClickHouse, also escapes U+2028 and U+2029, which end a line in JavaScript. */
    public static Escaper escaper(boolean escapesSlashes) {
        return (text, from, to, into) -> {
            int plain = from;
            for (int at = from; at < to; at++) {
                byte b = text[at];
                if (b == '"' || b == '\\' || (b == '/' && escapesSlashes) || (b >= 0 && b < ' ')) {
                    escape(b, into.append(text, plain, at));
                    plain = at + 1;
                } else if (b == (byte) 0xE2
                        && to - at > 2
                        && text[at + 1] == (byte) 0x80
                        && (text[at + 2] & 0xFE) == 0xA8) {
                    escape(0x2028 + (text[at + 2] & 1), into.append(text, plain, at));
                    at += 2;
                    plain = at + 1;
                }
            }
            into.append(text, plain, to);
        };
    }

    private static void escape(int character, TextBuffer into) {
        int meaning = MEANINGS.indexOf(character);
        if (meaning >= 0) {
            into.append('\\').append(LETTERS.charAt(meaning));
        } else {
            into.append('\\').append('u');
            for (int shift = 12; shift >= 0; shift -= 4) {
                into.append(HEX.toLowHexDigit(character >> shift));
            }
        }
    }

    private static int unescapeCodePoint(byte[] text, int at, int to, boolean keepsBadEscapes, TextBuffer into) {
        int unit = codeUnit(text, at, to);
        if (unit >= 0 && !Character.isSurrogate((char) unit)) {
            Utf8.encode(unit, into);
            return at + UNICODE_ESCAPE;
        }
        int low = codeUnit(text, at + UNICODE_ESCAPE, to);
        if (unit < 0 || low < 0 || !Character.isSurrogatePair((char) unit, (char) low)) {
            if (keepsBadEscapes) {
                into.append('\\');
                return at + 1;
            }
            String escape = ParseErrors.excerpt(text, at, Math.min(to, at + UNICODE_ESCAPE));
            String problem = unit < 0 ? "is no JSON escape. Write a backslash as \\\\" : "is half of a surrogate pair";
            throw ErrorCode.CANNOT_PARSE_ESCAPE_SEQUENCE
                    .exception("'" + escape + "' " + problem + ". To keep it as it is written, set "
                            + FormatSettings.JSON_THROW_ON_BAD_ESCAPE.name() + "=0")
                    .withDetail("value", escape);
        }
        Utf8.encode(Character.toCodePoint((char) unit, (char) low), into);
        return at + 2 * UNICODE_ESCAPE;
    }

    /**
     * Returns the UTF-16 code unit of the Unicode escape at this offset, or a negative number if there is no valid one.
     */
    public static int codeUnit(byte[] text, int at, int to) {
        if (to - at < UNICODE_ESCAPE || text[at] != '\\' || text[at + 1] != 'u') {
            return -1;
        }
        int unit = 0;
        for (int i = at + 2; i < at + UNICODE_ESCAPE; i++) {
            unit = unit << 4 | Ascii.hexValue(text[i]);
        }
        return unit;
    }
}
