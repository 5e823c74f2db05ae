package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.type.SimpleType;

/** Parses and prints Bool. Besides 0, 1, true and false, it reads the other words that ClickHouse accepts. */
final class BoolTextCodec {
    private static final String[] TRUE_WORDS = {"true", "t", "yes", "y", "on", "enable", "enabled"};
    private static final String[] FALSE_WORDS = {"false", "f", "no", "n", "off", "disable", "disabled"};
    private static final byte[] TRUE = "true".getBytes(UTF_8);
    private static final byte[] FALSE = "false".getBytes(UTF_8);

    private BoolTextCodec() {}

    static void parse(byte[] text, int from, int to, Column into) {
        ((LongColumn) into).append(value(text, from, to));
    }

    static void print(Column column, int row, TextBuffer into) {
        into.append(((LongColumn) column).get(row) == 0 ? FALSE : TRUE);
    }

    private static int value(byte[] text, int from, int to) {
        if (Ascii.trimZeroFraction(text, from, to) - from == 1 && (text[from] == '0' || text[from] == '1')) {
            return text[from] - '0';
        }
        for (int i = 0; i < TRUE_WORDS.length; i++) {
            if (Ascii.equalsIgnoreCase(text, from, to, TRUE_WORDS[i])) {
                return 1;
            } else if (Ascii.equalsIgnoreCase(text, from, to, FALSE_WORDS[i])) {
                return 0;
            }
        }
        throw ParseErrors.invalidValue(
                ErrorCode.CANNOT_PARSE_BOOL, SimpleType.BOOL, text, from, to, "expected true, false, 1 or 0");
    }
}
