package io.shardgate.function.cast;

import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.util.function.UnaryOperator;

/** Casts to and from strings, by printing and parsing the values. */
public final class StringCast {
    private StringCast() {}

    static UnaryOperator<Column> print(DataType type) {
        if (type == STRING) {
            return UnaryOperator.identity();
        }
        return print(type instanceof FixedStringType ? StringCast::printWithoutPadding : TextCodecs.printer(type));
    }

    public static UnaryOperator<Column> print(ValuePrinter printer) {
        return column -> ColumnLoops.strings(column.size(), (row, into) -> printer.print(column, row, into));
    }

    public static Column parse(Column column, ValueParser parser, DataType type) {
        BytesColumn strings = (BytesColumn) column;
        Column values = type.newColumn();
        for (int row = 0; row < strings.size(); row++) {
            try {
                parser.parse(strings.bytes(), strings.start(row), strings.end(row), values);
            } catch (ShardgateException e) {
                throw RowErrors.inRow(row, e);
            }
        }
        return values;
    }

    /** Text that cannot be parsed becomes NULL if the type is Nullable, and the type's default otherwise. */
    public static UnaryOperator<Column> parseOrDefault(DataType type) {
        return parseOrDefault(accurateParser(type.baseType()), type);
    }

    public static UnaryOperator<Column> parseOrDefault(ValueParser values, DataType type) {
        ValueParser lenient = (bytes, from, to, into) -> {
            int size = into.size();
            try {
                values.parse(bytes, from, to, ColumnLoops.valuesOf(into));
            } catch (ShardgateException notAValue) {
                into.truncate(size);
                type.appendDefault(into);
            }
        };
        return column -> parse(column, lenient, type);
    }

    public static ValueParser exactParser(DataType type) {
        return TextCodecs.strictParser(type, StatementSettings.DEFAULTS);
    }

    /** Parses as CAST does, but refuses an integer that CAST would wrap. */
    static ValueParser accurateParser(DataType type) {
        return type.isInteger() ? exactParser(type) : explicitParser(type);
    }

    static ValueParser insertParser(DataType type) {
        return TextCodecs.parser(type, StatementSettings.DEFAULTS);
    }

    static ValueParser explicitParser(DataType type) {
        if (type.isInteger()) {
            return wrapping((SimpleType) type);
        }
        ValueParser parser = type instanceof WideIntegerType ? exactParser(type) : insertParser(type);
        if (TypeTraits.isDate(type)) {
            return (text, from, to, into) -> parser.parse(text, from, endOfDate(text, from, to), into);
        }
        return parser;
    }

    private static ValueParser wrapping(SimpleType type) {
        ValueParser widest = exactParser(NumericValues.integer(Long.BYTES, type, type));
        return (text, from, to, into) -> {
            try {
                widest.parse(text, from, to, into);
            } catch (ShardgateException failure) {
                throw failure.code() == ErrorCode.CANNOT_PARSE_NUMBER
                        ? ParseErrors.invalidValue(
                                ErrorCode.CANNOT_PARSE_TEXT, type, text, from, to, "expected a whole number")
                        : failure;
            }
            long[] values = ((LongColumn) into).values();
            values[into.size() - 1] = NumericValues.wrap(values[into.size() - 1], type);
        };
    }

    /**
     * Returns where the date in a text ends. A time of day without an offset is left out, as it cannot change the date.
     */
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

    public static void writeWithoutPadding(byte[] bytes, int from, int to, TextBuffer into) {
        int end = to;
        while (end > from && bytes[end - 1] == 0) {
            end--;
        }
        into.append(bytes, from, end);
    }
}
