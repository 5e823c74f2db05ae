package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.type.DataType;
import java.util.HexFormat;

/** Builds the errors for values that cannot be parsed, so that every format words them alike. */
public final class ParseErrors {
    private static final int SHOWN_BYTES = 100;

    private ParseErrors() {}

    public static ShardgateException invalidValue(
            ErrorCode code, DataType type, byte[] text, int from, int to, String reason) {
        String value = excerpt(text, from, to);
        return code.exception("Cannot read '" + value + "' as " + type + ": " + reason)
                .withDetail("value", value);
    }

    /**
     * The start of a text, with control characters and invalid UTF-8 escaped, so that it fits on one line of a message.
     */
    public static String excerpt(byte[] text, int from, int to) {
        int end = Math.min(to, from + SHOWN_BYTES);
        StringBuilder shown = new StringBuilder();
        for (int at = from; at < end; ) {
            int length = Utf8.sequenceLength(text, at, to);
            if (length == 0 || (length == 1 && Character.isISOControl(text[at]))) {
                shown.append(
                        switch (text[at]) {
                            case '\n' -> "\\n";
                            case '\r' -> "\\r";
                            case '\t' -> "\\t";
                            default -> "\\x" + HexFormat.of().withUpperCase().toHexDigits(text[at]);
                        });
                at++;
            } else {
                shown.append(new String(text, at, length, UTF_8));
                at += length;
            }
        }
        return end < to ? shown + "…" : shown.toString();
    }

    /** An excerpt that stops at the end of its line. */
    public static String lineExcerpt(byte[] text, int from, int to) {
        int end = from;
        while (end < to && end <= from + SHOWN_BYTES && text[end] != '\n' && text[end] != '\r') {
            end++;
        }
        return excerpt(text, from, end);
    }

    /**
     * The error for text that is not a number. If a comma is the likely cause, the message says what to write instead.
     */
    public static ShardgateException invalidNumber(DataType type, byte[] text, int from, int to, String expected) {
        boolean hasComma = excerpt(text, from, to).matches("[-+]?[0-9. ]+,[0-9,. ]+");
        String reason = hasComma
                ? "a comma may mark decimals or thousands. Write decimals with a point, and no thousands separator"
                : "expected " + expected;
        return invalidValue(ErrorCode.CANNOT_PARSE_NUMBER, type, text, from, to, reason);
    }

    /** No format reads an aggregate's state, because one that ClickHouse wrote could be mistaken for one of ours. */
    public static ShardgateException stateAsInput(DataType type) {
        return ErrorCode.NOT_IMPLEMENTED.exception("A state of " + type + " cannot be read from a format, because"
                + " Shardgate's states are not in ClickHouse's form. Leave the column out, or fill it with a -State"
                + " function in INSERT … SELECT or in a view");
    }

    public static ShardgateException outOfRange(DataType type, byte[] text, int from, int to, String range) {
        return invalidValue(ErrorCode.INCORRECT_DATA, type, text, from, to, "it is outside the type's range, " + range);
    }
}
