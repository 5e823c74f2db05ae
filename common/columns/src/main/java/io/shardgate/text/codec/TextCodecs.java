package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.settings.RequestLimits;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Escaper;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.TupleType;
import io.shardgate.type.WideIntegerType;
import java.util.List;

/** The entry point to the parser and the printer of each type. Get one once for a column, and use it for every row. */
public final class TextCodecs {
    private TextCodecs() {}

    /** Parses a value without its quotes and escapes. It never gives NULL, which each format spells in its own way. */
    public static ValueParser parser(DataType type, Settings settings) {
        return parser(type, settings, RequestLimits.MAX_NESTING);
    }

    /** @param maxNesting how many levels deep a value of the type JSON may be */
    public static ValueParser parser(DataType type, Settings settings, int maxNesting) {
        return type.accept(new ParserFactory(settings, maxNesting, /* isNumber= */ false));
    }

    /**
     * Parses a value that JSON or SQL wrote as a number and not as a string. Dates, times and enums take such a number
     * as a count, so 20250304 is not a day in March.
     */
    public static ValueParser numberParser(DataType type, Settings settings) {
        return type.accept(new ParserFactory(settings, RequestLimits.MAX_NESTING, /* isNumber= */ true));
    }

    /** As {@link #parser}, but an integer must be plain digits, and a decimal may not lose a digit. */
    public static ValueParser strictParser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple && simple.isInteger()) {
            return new IntegerTextCodec(simple, IntegerNotation.DIGITS);
        } else if (type instanceof WideIntegerType wide) {
            return new WideIntegerTextCodec(wide, IntegerNotation.DIGITS);
        }
        return type instanceof DecimalType decimal
                ? new DecimalTextCodec(decimal, /* truncates= */ false)
                : parser(type, settings);
    }

    /** Parses a value as SQL writes it: {@code 1}, {@code 'a'}, {@code NULL}, {@code ['a']}, {@code {'a':1}}. */
    public static ValueParser literalParser(DataType type, Settings settings) {
        return literalParser(type, settings, RequestLimits.MAX_NESTING);
    }

    public static ValueParser literalParser(DataType type, Settings settings, int maxNesting) {
        return new LiteralValueParser(type, settings, maxNesting);
    }

    /** Prints what ClickHouse's {@code toString} gives, and {@code NULL} for NULL. */
    public static ValuePrinter printer(DataType type) {
        return printer(type, StatementSettings.DEFAULTS);
    }

    /** Prints a value of a result, as the settings of its format ask. */
    public static ValuePrinter printer(DataType type, Settings settings) {
        return type.accept(new PrinterFactory(/* isLiteral= */ false, DateTimePrinter.Style.of(settings)));
    }

    /** Prints what {@link #literalParser} reads. */
    public static ValuePrinter literalPrinter(DataType type) {
        return literalPrinter(type, StatementSettings.DEFAULTS);
    }

    public static ValuePrinter literalPrinter(DataType type, Settings settings) {
        return type.accept(new PrinterFactory(/* isLiteral= */ true, DateTimePrinter.Style.of(settings)));
    }

    /** Prints a type that is not Nullable, and escapes its text if that can hold arbitrary characters. */
    public static ValuePrinter escapedPrinter(DataType type, Settings settings, Escaper escaper) {
        return Quoting.of(type).escape(printer(type, settings), escaper);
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

    /** Prints the items of each row of a {@link ListColumn}. The item's printer gets the list column and the item's index. */
    public static ValuePrinter listPrinter(String open, ValuePrinter item, String separator, String close) {
        byte[] before = open.getBytes(UTF_8);
        byte[] between = separator.getBytes(UTF_8);
        byte[] after = close.getBytes(UTF_8);
        return (column, row, into) -> {
            ListColumn lists = (ListColumn) column;
            into.append(before);
            for (int i = lists.start(row); i < lists.end(row); i++) {
                item.print(lists, i, i == lists.start(row) ? into : into.append(between));
            }
            into.append(after);
        };
    }

    /** The item of a {@link #listPrinter} for an array. */
    public static ValuePrinter elementPrinter(ValuePrinter element) {
        return (column, i, into) -> element.print(((ListColumn) column).child(0), i, into);
    }

    /** The item of a {@link #listPrinter} for a map. */
    public static ValuePrinter entryPrinter(ValuePrinter key, String colon, ValuePrinter value) {
        byte[] between = colon.getBytes(UTF_8);
        return (column, i, into) -> {
            key.print(((ListColumn) column).child(0), i, into);
            value.print(((ListColumn) column).child(1), i, into.append(between));
        };
    }

    public static ValuePrinter tuplePrinter(String open, List<ValuePrinter> elements, String separator, String close) {
        byte[] before = open.getBytes(UTF_8);
        byte[] between = separator.getBytes(UTF_8);
        byte[] after = close.getBytes(UTF_8);
        return (column, row, into) -> {
            for (int i = 0; i < elements.size(); i++) {
                elements.get(i).print(((TupleColumn) column).child(i), row, into.append(i == 0 ? before : between));
            }
            into.append(after);
        };
    }

    /** Whether the type's text is a literal that holds other values, and so has quoted and escaped them already. */
    public static boolean isComposite(DataType type) {
        return type instanceof ArrayType || type instanceof MapType || type instanceof TupleType;
    }

    /** Whether every format writes this type without quotes. */
    public static boolean isUnquoted(DataType type) {
        return Quoting.of(type) == Quoting.NONE;
    }

    public static boolean isNumber(DataType type) {
        return type.isInteger()
                || type instanceof WideIntegerType
                || type instanceof DecimalType
                || (type instanceof SimpleType simple && simple.isFloat());
    }

    public static boolean isString(DataType type) {
        return type == SimpleType.STRING || type instanceof FixedStringType;
    }
}
