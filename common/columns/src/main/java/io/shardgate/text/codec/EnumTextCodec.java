package io.shardgate.text.codec;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.text.Ascii;
import io.shardgate.text.NameIndex;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.EnumType;
import java.util.Arrays;
import java.util.List;

/** Parses and prints Enum8 and Enum16. Text that is not an element's name is tried as an element's number. */
final class EnumTextCodec implements ValueParser, ValuePrinter {
    private static final int MAX_DIGITS = 5;

    private final EnumType type;
    private final NameIndex names;
    private final int[] numbers;

    EnumTextCodec(EnumType type) {
        this.type = type;
        names = new NameIndex(List.copyOf(type.names().values()));
        numbers = type.names().keySet().stream().mapToInt(Integer::intValue).toArray();
    }

    @Override
    public void parse(byte[] text, int from, int to, Column into) {
        int index = names.indexOf(text, from, to);
        if (index >= 0) {
            ((LongColumn) into).append(numbers[index]);
        } else {
            parseNumber(text, from, to, into);
        }
    }

    void parseNumber(byte[] text, int from, int to, Column into) {
        int start = Ascii.skipSign(text, from, to);
        int end = Ascii.trimZeroFraction(text, start, to);
        int magnitude = start < end && end - start <= MAX_DIGITS ? (int) Ascii.parseDigits(text, start, end) : -1;
        int index = magnitude < 0 ? -1 : Arrays.binarySearch(numbers, text[from] == '-' ? -magnitude : magnitude);
        if (index < 0) {
            throw ParseErrors.invalidValue(
                    ErrorCode.UNKNOWN_ELEMENT_OF_ENUM, type, text, from, to, "there is no such element");
        }
        ((LongColumn) into).append(numbers[index]);
    }

    @Override
    public void print(Column column, int row, TextBuffer into) {
        long number = ((LongColumn) column).get(row);
        int index = Arrays.binarySearch(numbers, (int) number);
        if (index >= 0) {
            into.append(names.name(index));
        } else {
            // A caller that prints all the values of a Nullable column also prints those of its NULL rows, which need
            // not be elements.
            into.appendNumber(number);
        }
    }
}
