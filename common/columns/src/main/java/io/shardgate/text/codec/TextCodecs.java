package io.shardgate.text.codec;

import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.settings.Settings;
import io.shardgate.text.Escaper;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.SimpleType;

/** The entry point to the parser and the printer of each type. Get one once for a column, and use it for every row. */
public final class TextCodecs {
    private TextCodecs() {}

    /** Parses a value without its quotes and escapes. It never gives NULL, which each format spells in its own way. */
    public static ValueParser parser(DataType type, Settings settings) {
        return type.accept(new ParserFactory(settings, /* isNumber= */ false));
    }

    /**
     * Parses a value that JSON or SQL wrote as a number and not as a string. Dates, times and enums take such a number
     * as a count, so 20250304 is not a day in March.
     */
    public static ValueParser numberParser(DataType type, Settings settings) {
        return type.accept(new ParserFactory(settings, /* isNumber= */ true));
    }

    /** As {@link #parser}, but an integer must be plain digits, and a decimal may not lose a digit. */
    public static ValueParser strictParser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple && simple.isInteger()) {
            return new IntegerTextCodec(simple, IntegerTextCodec.Notation.DIGITS);
        }
        return type instanceof DecimalType decimal
                ? new DecimalTextCodec(decimal, /* truncates= */ false)
                : parser(type, settings);
    }

    /** Parses a value as SQL writes it: {@code 1}, {@code 'a'}, {@code NULL}, {@code ['a']}, {@code {'a':1}}. */
    public static ValueParser literalParser(DataType type, Settings settings) {
        return new LiteralValueParser(type, settings);
    }

    /** Prints what ClickHouse's {@code toString} gives, and {@code NULL} for NULL. */
    public static ValuePrinter printer(DataType type) {
        return type.accept(PrinterFactory.PLAIN);
    }

    /** Prints what {@link #literalParser} reads. */
    public static ValuePrinter literalPrinter(DataType type) {
        return type.accept(PrinterFactory.LITERAL);
    }

    /** Prints a type that is not Nullable, and escapes its text if that can hold arbitrary characters. */
    public static ValuePrinter escapedPrinter(DataType type, Escaper escaper) {
        return Quoting.of(type).escape(printer(type), escaper);
    }

    /** Prints a Nullable column: {@code nullText} for NULL, and what the inner printer gives for a value. */
    public static ValuePrinter orNull(ValuePrinter inner, byte[] nullText) {
        return (column, row, into) -> {
            NullableColumn nullable = (NullableColumn) column;
            if (nullable.isNull(row)) {
                into.append(nullText);
            } else {
                inner.print(nullable.values(), row, into);
            }
        };
    }

    public static ValuePrinter arrayPrinter(ValuePrinter element) {
        return listPrinter('[', (column, i, into) -> element.print(((ListColumn) column).child(0), i, into), ']');
    }

    public static ValuePrinter mapPrinter(ValuePrinter key, ValuePrinter value) {
        ValuePrinter entry = (column, i, into) -> {
            key.print(((ListColumn) column).child(0), i, into);
            value.print(((ListColumn) column).child(1), i, into.append(':'));
        };
        return listPrinter('{', entry, '}');
    }

    /** Whether every format writes this type without quotes. */
    public static boolean isUnquoted(DataType type) {
        return Quoting.of(type) == Quoting.NONE;
    }

    public static boolean isNumber(DataType type) {
        return type.isInteger()
                || type instanceof DecimalType
                || (type instanceof SimpleType simple && simple.isFloat());
    }

    public static boolean isString(DataType type) {
        return type == SimpleType.STRING || type instanceof FixedStringType;
    }

    private static ValuePrinter listPrinter(char open, ValuePrinter item, char close) {
        return (column, row, into) -> {
            ListColumn lists = (ListColumn) column;
            into.append(open);
            for (int i = lists.start(row); i < lists.end(row); i++) {
                item.print(lists, i, i == lists.start(row) ? into : into.append(','));
            }
            into.append(close);
        };
    }
}
