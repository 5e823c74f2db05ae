package io.shardgate.text.codec;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DecimalType;
import java.math.BigDecimal;
import java.math.BigInteger;

/**
 * Parses and prints Decimal exactly, in 128-bit arithmetic.
 *
 * @param truncates whether digits beyond the scale are dropped. Otherwise they are refused, unless they are zeros.
 */
record DecimalTextCodec(DecimalType type, boolean truncates) implements ValueParser, ValuePrinter {
    private static final int WIDE = 16;

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        if (!Ascii.isNumber(text, from, to)) {
            throw ParseErrors.invalidNumber(type, text, from, to, "a number");
        }
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        int end = point < to && text[point] == '.' ? Ascii.skipDigits(text, point + 1, to) : point;
        // The power of ten that the next digit has in the unscaled value.
        long place = point - start - 1 + type.scale() + Ascii.parseExponent(text, end, to);
        long high = 0;
        long low = 0;
        for (int i = start; i < end || (place >= 0 && (high | low) != 0); i++) {
            if (i == point && point < end) {
                continue;
            }
            int digit = i < end ? text[i] - '0' : 0;
            if (digit != 0 && ((place < 0 && !truncates) || place >= type.precision())) {
                throw tooManyDigits(text, from, to, place);
            }
            if (place-- >= 0) {
                long tenfold = low * 10;
                high = high * 10 + Math.multiplyHigh(low, 10) + (low < 0 ? 10 : 0);
                low = tenfold + digit;
                high += Long.compareUnsigned(low, tenfold) < 0 ? 1 : 0;
            }
        }
        if (text[from] == '-') {
            append(low == 0 ? -high : ~high, -low, into);
        } else {
            append(high, low, into);
        }
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        BigDecimal value = column instanceof BytesColumn wide
                ? new BigDecimal(unscaled(wide, row), type.scale())
                : BigDecimal.valueOf(((LongColumn) column).get(row), type.scale());
        into.append(value.stripTrailingZeros().toPlainString());
    }

    private static BigInteger unscaled(BytesColumn column, int row) {
        byte[] bigEndian = new byte[WIDE];
        for (int i = 0; i < WIDE; i++) {
            bigEndian[i] = column.bytes()[column.end(row) - 1 - i];
        }
        return new BigInteger(bigEndian);
    }

    private static void append(long high, long low, Column into) {
        if (into instanceof BytesColumn wide) {
            int start = wide.beginValue(WIDE);
            LittleEndian.writeLong(wide.bytes(), start, low);
            LittleEndian.writeLong(wide.bytes(), start + Long.BYTES, high);
            wide.endValue(start + WIDE);
        } else {
            ((LongColumn) into).append(low);
        }
    }

    private ShardgateException tooManyDigits(byte[] text, int from, int to, long place) {
        String reason = place < 0
                ? "it has more than " + type.scale() + " digits after the point"
                : "it has more than " + (type.precision() - type.scale()) + " digits before the point";
        return ParseErrors.invalidValue(ErrorCode.ARGUMENT_OUT_OF_BOUND, type, text, from, to, reason);
    }
}
