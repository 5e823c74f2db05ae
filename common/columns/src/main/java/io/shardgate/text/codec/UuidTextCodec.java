package io.shardgate.text.codec;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.SimpleType;
import java.util.HexFormat;

/** Parses and prints UUID. The hyphens are optional in the input. */
final class UuidTextCodec {
    private static final int BYTES = 16;
    /** Bit {@code i} is set if a hyphen comes before byte {@code i}. */
    private static final int AFTER_HYPHEN = 1 << 4 | 1 << 6 | 1 << 8 | 1 << 10;

    private UuidTextCodec() {}

    static void parse(byte[] text, int from, int to, Column into) {
        BytesColumn column = (BytesColumn) into;
        int start = column.beginValue(BYTES);
        int hyphens = to - from == 2 * BYTES ? 0 : AFTER_HYPHEN;
        boolean valid = to - from == 2 * BYTES + Integer.bitCount(hyphens);
        for (int i = 0, at = from; valid && i < BYTES; i++, at += 2) {
            if ((hyphens >> i & 1) != 0) {
                valid = text[at++] == '-';
            }
            int value = Ascii.hexValue(text[at]) << 4 | Ascii.hexValue(text[at + 1]);
            valid &= value >= 0;
            column.bytes()[start + i] = (byte) value;
        }
        if (!valid) {
            throw ParseErrors.invalidValue(
                    ErrorCode.CANNOT_PARSE_UUID,
                    SimpleType.UUID,
                    text,
                    from,
                    to,
                    "expected 32 hexadecimal digits, in groups of 8-4-4-4-12 or in one");
        }
        column.endValue(start + BYTES);
    }

    static void print(Column column, int row, TextBuffer into) {
        BytesColumn values = (BytesColumn) column;
        for (int i = 0; i < BYTES; i++) {
            if ((AFTER_HYPHEN >> i & 1) != 0) {
                into.append('-');
            }
            byte value = values.bytes()[values.start(row) + i];
            into.append(HexFormat.of().toHighHexDigit(value))
                    .append(HexFormat.of().toLowHexDigit(value));
        }
    }
}
