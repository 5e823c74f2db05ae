package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.SimpleType;

/**
 * Parses and prints integers. Parsing never goes through a float, which would change the last digits of a long number.
 */
final class IntegerTextCodec implements ValueParser, ValuePrinter {
    private static final int DIGITS_THAT_ALWAYS_FIT = 18;
    private static final long LARGEST_TENTH = Long.divideUnsigned(-1, 10);

    private final SimpleType type;
    private final Notation notation;
    // Both limits are magnitudes, and are compared as unsigned.
    private final long largestPositive;
    private final long largestNegative;

    /** The notations in which an integer is accepted. */
    enum Notation {
        DIGITS,
        /**
         * Digits, or {@code 1.0}. An exponent is refused, since {@code 1.23E+15} is usually an ID that a spreadsheet
         * rounded.
         */
        TEXT,
        /** Digits, {@code 1.0} or {@code 1e3}, for a value that JSON or SQL marks as a number. */
        NUMBER
    }

    IntegerTextCodec(SimpleType type, Notation notation) {
        this.type = type;
        this.notation = notation;
        long allBits = -1L >>> (Long.SIZE - Byte.SIZE * type.width());
        largestPositive = type.isSignedInteger() ? allBits >>> 1 : allBits;
        largestNegative = type.isSignedInteger() ? largestPositive + 1 : 0;
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        int start = Ascii.skipSign(text, from, to);
        int safeEnd = Math.min(to, start + DIGITS_THAT_ALWAYS_FIT);
        long magnitude = Ascii.parseDigits(text, start, safeEnd);
        if (start == to || magnitude < 0 || Ascii.skipDigits(text, safeEnd, to) < to) {
            magnitude = magnitudeWithPoint(text, from, to);
        } else {
            for (int i = safeEnd; i < to; i++) {
                magnitude = withDigit(magnitude, text[i] - '0', text, from, to);
            }
        }
        boolean negative = text[from] == '-';
        if (Long.compareUnsigned(magnitude, negative ? largestNegative : largestPositive) > 0) {
            throw outOfRange(text, from, to);
        }
        ((LongColumn) into).append(negative ? -magnitude : magnitude);
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        long value = ((LongColumn) column).get(row);
        if (type == SimpleType.UINT64) {
            into.appendDigits(value, 1);
        } else {
            into.appendNumber(value);
        }
    }

    /** Reads a number that has a point or an exponent. */
    private long magnitudeWithPoint(byte[] text, int from, int to) {
        if (notation == Notation.DIGITS || !Ascii.isNumber(text, from, to)) {
            throw ParseErrors.invalidNumber(type, text, from, to, "a whole number");
        }
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        int end = point < to && text[point] == '.' ? Ascii.skipDigits(text, point + 1, to) : point;
        if (notation == Notation.TEXT && end < to) {
            throw refusal(text, from, to, "a spreadsheet that writes an exponent drops digits. Export all the digits");
        } else if (notation == Notation.TEXT && couldMarkThousands(text, start, point, end)) {
            throw refusal(text, from, to, "the point may mark decimals or thousands. Write the number without it");
        }
        long magnitude = 0;
        // The power of ten that the next digit has.
        long place = point - start - 1 + Ascii.parseExponent(text, end, to);
        for (int i = start; i < end; i++) {
            if (i != point && place-- >= 0) {
                magnitude = withDigit(magnitude, text[i] - '0', text, from, to);
            } else if (i != point && text[i] != '0') {
                throw refusal(text, from, to, "expected a whole number. Round it, or use a Decimal or Float column");
            }
        }
        for (; place >= 0 && magnitude != 0; place--) {
            magnitude = withDigit(magnitude, 0, text, from, to);
        }
        return magnitude;
    }

    /** Whether the text looks like {@code 1.000}, which means a thousand in much of the world. */
    private static boolean couldMarkThousands(byte[] text, int start, int point, int end) {
        return end - point == ".000".length() && point > start && point - start <= 3 && text[start] != '0';
    }

    private long withDigit(long magnitude, int digit, byte[] text, int from, int to) {
        long next = magnitude * 10 + digit;
        if (Long.compareUnsigned(magnitude, LARGEST_TENTH) > 0 || Long.compareUnsigned(next, magnitude * 10) < 0) {
            throw outOfRange(text, from, to);
        }
        return next;
    }

    private ShardgateException refusal(byte[] text, int from, int to, String reason) {
        return ParseErrors.invalidValue(ErrorCode.INCORRECT_DATA, type, text, from, to, reason);
    }

    private ShardgateException outOfRange(byte[] text, int from, int to) {
        return ParseErrors.outOfRange(
                type, text, from, to, -largestNegative + " to " + Long.toUnsignedString(largestPositive));
    }
}
