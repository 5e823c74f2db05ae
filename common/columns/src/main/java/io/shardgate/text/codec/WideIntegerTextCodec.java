package io.shardgate.text.codec;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.error.ShardgateException;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.WideIntegerType;
import java.math.BigInteger;

/** Parses and prints the integers of 128 and 256 bits. */
record WideIntegerTextCodec(WideIntegerType type, IntegerNotation notation) implements ValueParser, ValuePrinter {
    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        int start = Ascii.skipSign(text, from, to);
        int point = Ascii.skipDigits(text, start, to);
        long digits = start < to && point == to ? to - start : notation.countWholeDigits(type, text, from, to);
        BytesColumn numbers = (BytesColumn) into;
        int width = type.width();
        int at = numbers.beginValue(width);
        byte[] number = numbers.bytes();
        boolean fits =
                WideDigits.read(text, start, IntegerNotation.endOfDigits(text, point, to), digits, number, at, width);
        boolean negative = text[from] == '-' && !WideDigits.isZero(number, at, width);
        if (negative) {
            WideDigits.negate(number, at, width);
        }
        if (!fits || negative != (type.isSigned() && number[at + width - 1] < 0)) {
            throw outOfRange(text, from, to);
        }
        numbers.endValue(at + width);
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        WideDigits.print((BytesColumn) column, row, type.isSigned(), 0, into);
    }

    private ShardgateException outOfRange(byte[] text, int from, int to) {
        BigInteger bound = BigInteger.ONE.shiftLeft(Byte.SIZE * type.width() - (type.isSigned() ? 1 : 0));
        BigInteger smallest = type.isSigned() ? bound.negate() : BigInteger.ZERO;
        return ParseErrors.outOfRange(type, text, from, to, smallest + " to " + bound.subtract(BigInteger.ONE));
    }
}
