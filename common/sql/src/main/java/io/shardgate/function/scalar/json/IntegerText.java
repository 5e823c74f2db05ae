package io.shardgate.function.scalar.json;

import io.shardgate.function.kernel.NumericValues;
import io.shardgate.text.Ascii;
import io.shardgate.type.SimpleType;

/** Parses integers of up to 64 bits. JSON often holds other things, so a failure is a result and not an exception. */
final class IntegerText {
    private static final long LARGEST_TENTH = Long.divideUnsigned(-1, 10);

    private long magnitude;
    private boolean isNegative;

    /** Returns whether the text is digits with an optional sign, and below 2^64 without it. */
    boolean parse(byte[] text, int from, int to) {
        int digits = Ascii.skipSign(text, from, to);
        isNegative = digits > from && text[from] == '-';
        magnitude = 0;
        for (int at = digits; at < to; at++) {
            int digit = text[at] - '0';
            if (!Ascii.isDigit(text[at]) || Long.compareUnsigned(magnitude, LARGEST_TENTH) > 0) {
                return false;
            }
            magnitude = 10 * magnitude + digit;
            if (Long.compareUnsigned(magnitude, digit) < 0) {
                return false;
            }
        }
        return digits < to;
    }

    long value() {
        return isNegative ? -magnitude : magnitude;
    }

    boolean fitsSigned() {
        return magnitude >= 0 || (isNegative && magnitude == Long.MIN_VALUE);
    }

    boolean fitsUnsigned() {
        return !isNegative || magnitude == 0;
    }

    boolean fits(SimpleType type) {
        return (type.isSignedInteger() ? fitsSigned() : fitsUnsigned()) && NumericValues.wrap(value(), type) == value();
    }
}
