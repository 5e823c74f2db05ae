package io.shardgate.text.codec;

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

/**
 * Parses and prints Decimal exactly, without passing through a float.
 *
 * @param truncates whether digits beyond the scale are dropped. Otherwise they are refused, unless they are zeros.
 */
record DecimalTextCodec(DecimalType type, boolean truncates) implements ValueParser, ValuePrinter {
    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        if (!Ascii.isNumber(text, from, to)) {
            throw ParseErrors.invalidNumber(type, text, from, to, "a number");
        }
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        int end = IntegerNotation.endOfDigits(text, point, to);
        long digits = point - start + type.scale() + Ascii.parseExponent(text, end, to);
        // The power of ten that the next digit has in the unscaled value.
        long place = digits - 1;
        // This overflows in a wide decimal, which uses the loop only for its checks.
        long unscaled = 0;
        for (int i = start; i < end; i++) {
            if (i == point) {
                continue;
            }
            int digit = text[i] - '0';
            if (digit != 0 && ((place < 0 && !truncates) || place >= type.precision())) {
                throw tooManyDigits(text, from, to, place);
            }
            if (place-- >= 0) {
                unscaled = unscaled * 10 + digit;
            }
        }
        if (into instanceof BytesColumn wide) {
            int at = wide.beginValue(type.width());
            WideDigits.read(text, start, end, digits, wide.bytes(), at, type.width());
            if (text[from] == '-') {
                WideDigits.negate(wide.bytes(), at, type.width());
            }
            wide.endValue(at + type.width());
        } else {
            for (; place >= 0 && unscaled != 0; place--) {
                unscaled *= 10;
            }
            ((LongColumn) into).append(text[from] == '-' ? -unscaled : unscaled);
        }
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        if (column instanceof BytesColumn wide) {
            WideDigits.print(wide, row, /* signed= */ true, type.scale(), into);
        } else {
            WideDigits.print(((LongColumn) column).get(row), type.scale(), into);
        }
    }

    private ShardgateException tooManyDigits(byte[] text, int from, int to, long place) {
        String reason = place < 0
                ? "it has more than " + type.scale() + " digits after the point"
                : "it has more than " + (type.precision() - type.scale()) + " digits before the point";
        return ParseErrors.invalidValue(ErrorCode.ARGUMENT_OUT_OF_BOUND, type, text, from, to, reason);
    }
}
