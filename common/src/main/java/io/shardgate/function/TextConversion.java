package io.shardgate.function;

import static io.shardgate.data.SimpleType.STRING;

import io.shardgate.data.BytesColumn;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.FixedStringType;
import io.shardgate.data.LongColumn;
import io.shardgate.data.SimpleType;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.TextValues;
import io.shardgate.text.Unreadable;
import io.shardgate.text.Utf8;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import java.util.function.UnaryOperator;

/** Conversions to and from strings. */
final class TextConversion {
    private TextConversion() {}

    static UnaryOperator<Column> print(DataType type) {
        if (type == STRING) {
            return UnaryOperator.identity();
        }
        ValuePrinter printer =
                type instanceof FixedStringType ? TextConversion::printWithoutPadding : TextValues.printer(type);
        return column -> Loops.strings(column.size(), (row, into) -> printer.print(column, row, into));
    }

    /** Inside an expression a String may hold any bytes, such as those of {@code unhex}. A table's may not. */
    static Column requireUtf8(Column column) {
        BytesColumn strings = (BytesColumn) column;
        for (int row = 0; row < strings.size(); row++) {
            if (!Utf8.isValid(strings.bytes(), strings.start(row), strings.end(row))) {
                throw Refusals.inRow(
                        row,
                        Unreadable.value(
                                ErrorCode.INCORRECT_DATA,
                                STRING,
                                strings.bytes(),
                                strings.start(row),
                                strings.end(row),
                                "it is not UTF-8. Keep other bytes in a FixedString, or as hex"));
            }
        }
        return column;
    }

    static Column parse(Column column, ValueParser parser, DataType type) {
        BytesColumn strings = (BytesColumn) column;
        Column values = type.newColumn();
        for (int row = 0; row < strings.size(); row++) {
            try {
                parser.parse(strings.bytes(), strings.start(row), strings.end(row), values);
            } catch (ShardgateException e) {
                throw Refusals.inRow(row, e);
            }
        }
        return values;
    }

    /** Text that is not a value becomes NULL if the type is Nullable, and its default otherwise. */
    static Node parseOrDefault(Node text, DataType type) {
        ValueParser values = type.base().isInteger() ? exactParser(type.base()) : explicitParser(type.base());
        ValueParser lenient = (bytes, from, to, into) -> {
            int size = into.size();
            try {
                values.parse(bytes, from, to, Loops.valuesOf(into));
            } catch (ShardgateException notAValue) {
                into.truncate(size);
                type.appendDefault(into);
            }
        };
        return text.as(STRING).transform(type, column -> parse(column, lenient, type));
    }

    static ValueParser exactParser(DataType type) {
        return TextValues.strictParser(type, StatementSettings.DEFAULTS);
    }

    static ValueParser insertParser(DataType type) {
        return TextValues.parser(type, StatementSettings.DEFAULTS);
    }

    static ValueParser explicitParser(DataType type) {
        if (type.isInteger()) {
            return wrapping((SimpleType) type);
        }
        ValueParser parser = insertParser(type);
        if (Types.isDate(type)) {
            return (text, from, to, into) -> parser.parse(text, from, endOfDate(text, from, to), into);
        }
        return parser;
    }

    private static ValueParser wrapping(SimpleType type) {
        ValueParser widest = exactParser(Numbers.integer(Long.BYTES, type, type));
        return (text, from, to, into) -> {
            try {
                widest.parse(text, from, to, into);
            } catch (ShardgateException failure) {
                throw failure.code() == ErrorCode.CANNOT_PARSE_NUMBER
                        ? Unreadable.value(ErrorCode.CANNOT_PARSE_TEXT, type, text, from, to, "expected a whole number")
                        : failure;
            }
            long[] values = ((LongColumn) into).values();
            values[into.size() - 1] = Numbers.wrap(values[into.size() - 1], type);
        };
    }

    /** Leaves out a time of day that has no offset, since it cannot change the date. */
    private static int endOfDate(byte[] text, int from, int to) {
        int end = from + "YYYY-MM-DD".length();
        if (end >= to || (text[end] != ' ' && text[end] != 'T')) {
            return to;
        }
        for (int at = end + 1; at < to; at++) {
            if (!Ascii.isDigit(text[at]) && text[at] != ':' && text[at] != '.') {
                return to;
            }
        }
        return end;
    }

    private static void printWithoutPadding(Column column, int row, TextBuffer into) {
        BytesColumn strings = (BytesColumn) column;
        writeWithoutPadding(strings.bytes(), strings.start(row), strings.end(row), into);
    }

    static void writeWithoutPadding(byte[] bytes, int from, int to, TextBuffer into) {
        int end = to;
        while (end > from && bytes[end - 1] == 0) {
            end--;
        }
        into.append(bytes, from, end);
    }
}
