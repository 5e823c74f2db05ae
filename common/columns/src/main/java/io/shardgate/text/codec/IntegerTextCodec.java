package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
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
    private final IntegerNotation notation;
    // Both limits are magnitudes, and are compared as unsigned.
    private final long largestPositive;
    private final long largestNegative;

    IntegerTextCodec(SimpleType type, IntegerNotation notation) {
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
        long left = notation.countWholeDigits(type, text, from, to);
        long magnitude = 0;
        for (int i = Ascii.skipSign(text, from, to); left > 0 && i < to && (text[i] | 0x20) != 'e'; i++) {
            if (text[i] != '.') {
                magnitude = withDigit(magnitude, text[i] - '0', text, from, to);
                left--;
            }
        }
        for (; left > 0 && magnitude != 0; left--) {
            magnitude = withDigit(magnitude, 0, text, from, to);
        }
        return magnitude;
    }

    private long withDigit(long magnitude, int digit, byte[] text, int from, int to) {
        long next = magnitude * 10 + digit;
        if (Long.compareUnsigned(magnitude, LARGEST_TENTH) > 0 || Long.compareUnsigned(next, magnitude * 10) < 0) {
            throw outOfRange(text, from, to);
        }
        return next;
    }

    private ShardgateException outOfRange(byte[] text, int from, int to) {
        return ParseErrors.outOfRange(
                type, text, from, to, -largestNegative + " to " + Long.toUnsignedString(largestPositive));
    }
}
