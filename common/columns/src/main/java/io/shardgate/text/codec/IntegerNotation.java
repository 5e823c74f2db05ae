package io.shardgate.text.codec;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.type.DataType;

/** The notations in which an integer of any width is accepted. */
enum IntegerNotation {
    DIGITS,
    /**
     * Digits, or {@code 1.0}. An exponent is refused, since {@code 1.23E+15} is usually an ID that a spreadsheet
     * rounded.
     */
    TEXT,
    /** Digits, {@code 1.0} or {@code 1e3}, for a value that JSON or SQL marks as a number. */
    NUMBER;

    /**
     * Checks a text that is not plain digits, and returns how many digits its whole number has. Zeros that an exponent
     * adds are among them.
     */
    long countWholeDigits(DataType type, byte[] text, int from, int to) {
        if (this == DIGITS || !Ascii.isNumber(text, from, to)) {
            throw ParseErrors.invalidNumber(type, text, from, to, "a whole number");
        }
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        int end = endOfDigits(text, point, to);
        if (this == TEXT && end < to) {
            throw refusal(
                    type, text, from, to, "a spreadsheet that writes an exponent drops digits. Export all the digits");
        } else if (this == TEXT && couldMarkThousands(text, start, point, end)) {
            throw refusal(
                    type, text, from, to, "the point may mark decimals or thousands. Write the number without it");
        }
        long count = point - start + Ascii.parseExponent(text, end, to);
        long left = count;
        for (int i = start; i < end; i++) {
            if (i != point && left-- <= 0 && text[i] != '0') {
                throw refusal(
                        type, text, from, to, "expected a whole number. Round it, or use a Decimal or Float column");
            }
        }
        return count;
    }

    /** Returns where the digits of a number end, given where those before its point do. */
    static int endOfDigits(byte[] text, int point, int to) {
        return point < to && text[point] == '.' ? Ascii.skipDigits(text, point + 1, to) : point;
    }

    /** Whether the text looks like {@code 1.000}, which means a thousand in much of the world. */
    private static boolean couldMarkThousands(byte[] text, int start, int point, int end) {
        return end - point == ".000".length() && point > start && point - start <= 3 && text[start] != '0';
    }

    private static ShardgateException refusal(DataType type, byte[] text, int from, int to, String reason) {
        return ParseErrors.invalidValue(ErrorCode.INCORRECT_DATA, type, text, from, to, reason);
    }
}
