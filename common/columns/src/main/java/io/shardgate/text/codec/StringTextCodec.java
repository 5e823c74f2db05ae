package io.shardgate.text.codec;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.FormatSettings;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.Utf8;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;

/**
 * Parses and prints String and FixedString. Both hold any bytes, but a String that arrives as text and is not UTF-8 is
 * nearly always in an encoding that was not declared, so {@link #parseUtf8} refuses it.
 */
final class StringTextCodec {
    private StringTextCodec() {}

    static void parseUtf8(byte[] text, int from, int to, Column into) {
        if (!Utf8.isValid(text, from, to)) {
            throw ParseErrors.invalidValue(
                    ErrorCode.INCORRECT_DATA,
                    SimpleType.STRING,
                    text,
                    from,
                    to,
                    "it is not UTF-8. Convert the text, or declare its encoding, as in"
                            + " Content-Type: text/csv; charset=windows-1252. To store the bytes as they are, set "
                            + FormatSettings.ALLOW_INVALID_UTF8.name() + "=1");
        }
        parseAnyBytes(text, from, to, into);
    }

    static void parseAnyBytes(byte[] text, int from, int to, Column into) {
        ((BytesColumn) into).append(text, from, to);
    }

    /** Parses a FixedString. A shorter value is padded with zero bytes. */
    static void parseFixed(FixedStringType type, byte[] text, int from, int to, Column into) {
        if (to - from > type.length()) {
            throw ParseErrors.invalidValue(
                    ErrorCode.TOO_LARGE_STRING_SIZE, type, text, from, to, "it has " + (to - from) + " bytes");
        }
        BytesColumn strings = (BytesColumn) into;
        strings.appendZero();
        System.arraycopy(text, from, strings.bytes(), strings.start(strings.size() - 1), to - from);
    }

    static void print(Column column, int row, TextBuffer into) {
        BytesColumn strings = (BytesColumn) column;
        into.append(strings.bytes(), strings.start(row), strings.end(row));
    }
}
