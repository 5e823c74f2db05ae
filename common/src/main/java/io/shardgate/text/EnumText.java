package io.shardgate.text;

import io.shardgate.data.Column;
import io.shardgate.data.EnumType;
import io.shardgate.data.LongColumn;
import io.shardgate.error.ErrorCode;
import java.util.Arrays;
import java.util.List;

/** Reads an element's name, or failing that its number. */
final class EnumText implements ValueParser, ValuePrinter {
    private static final int MAX_DIGITS = 5;

    private final EnumType type;
    private final NameIndex names;
    private final int[] numbers;

    EnumText(EnumType type) {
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
        int magnitude = start < end && end - start <= MAX_DIGITS ? (int) Ascii.digits(text, start, end) : -1;
        int index = magnitude < 0 ? -1 : Arrays.binarySearch(numbers, text[from] == '-' ? -magnitude : magnitude);
        if (index < 0) {
            throw Unreadable.value(ErrorCode.UNKNOWN_ELEMENT_OF_ENUM, type, text, from, to, "there is no such element");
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
            // Callers that print a whole column also print the zeros that lie under NULLs.
            into.appendNumber(number);
        }
    }
}
