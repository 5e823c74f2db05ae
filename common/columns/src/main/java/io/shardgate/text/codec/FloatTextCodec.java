package io.shardgate.text.codec;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.SimpleType;
import java.math.BigDecimal;
import java.math.MathContext;
import tools.jackson.core.io.NumberOutput;

/** Parses Float32 and Float64 to the nearest value, and prints the fewest digits that parse back to the same value. */
record FloatTextCodec(SimpleType type) implements ValueParser, ValuePrinter {
    private static final int SMALLEST_PLAIN_EXPONENT = -6;
    private static final int LARGEST_PLAIN_EXPONENT = 20;

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        ((LongColumn) into)
                .appendDouble(
                        Ascii.isNumber(text, from, to)
                                ? parseFinite(text, from, to)
                                : parseNanOrInfinity(text, from, to));
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        double value = ((LongColumn) column).getDouble(row);
        if (Double.isNaN(value)) {
            into.append("nan");
            return;
        }
        if (Math.copySign(1, value) < 0) {
            into.append('-');
        }
        if (Double.isInfinite(value)) {
            into.append("inf");
            return;
        }
        BigDecimal shortest = shortest(Math.abs(value));
        int exponent = shortest.precision() - shortest.scale() - 1;
        if (exponent >= SMALLEST_PLAIN_EXPONENT && exponent <= LARGEST_PLAIN_EXPONENT) {
            into.append(shortest.toPlainString());
        } else {
            into.append(shortest.scaleByPowerOfTen(-exponent).toPlainString())
                    .append('e')
                    .appendNumber(exponent);
        }
    }

    private double parseFinite(byte[] text, int from, int to) {
        double value = type == SimpleType.FLOAT32
                ? JavaFloatParser.parseFloat(text, from, to - from)
                : JavaDoubleParser.parseDouble(text, from, to - from);
        if (Double.isInfinite(value)) {
            throw ParseErrors.outOfRange(type, text, from, to, type == SimpleType.FLOAT32 ? "±3.4e38" : "±1.8e308");
        }
        return value;
    }

    private double parseNanOrInfinity(byte[] text, int from, int to) {
        int word = Ascii.skipSign(text, from, to);
        if (Ascii.equalsIgnoreCase(text, word, to, "nan")) {
            return Double.NaN;
        } else if (Ascii.equalsIgnoreCase(text, word, to, "inf")
                || Ascii.equalsIgnoreCase(text, word, to, "infinity")) {
            return text[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        throw ParseErrors.invalidNumber(type, text, from, to, "a number");
    }

    /** Before JDK 19, {@code Double.toString} may give a digit too many. Jackson has the later algorithm. */
    private BigDecimal shortest(double value) {
        boolean single = type == SimpleType.FLOAT32;
        String text = single ? NumberOutput.toString((float) value, true) : NumberOutput.toString(value, true);
        BigDecimal digits = new BigDecimal(text);
        if (value < (single ? Float.MIN_NORMAL : Double.MIN_NORMAL)) {
            // That algorithm gives at least two digits, and the very smallest numbers need only one.
            BigDecimal oneDigit = digits.round(new MathContext(1));
            digits = (single ? oneDigit.floatValue() : oneDigit.doubleValue()) == value ? oneDigit : digits;
        }
        return digits.stripTrailingZeros();
    }
}
