package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.data.ArrayType;
import io.shardgate.data.BytesColumn;
import io.shardgate.data.DataType;
import io.shardgate.data.DateTime64Type;
import io.shardgate.data.DateTimeType;
import io.shardgate.data.DecimalType;
import io.shardgate.data.EnumType;
import io.shardgate.data.FixedStringType;
import io.shardgate.data.LongColumn;
import io.shardgate.data.LowCardinalityType;
import io.shardgate.data.MapType;
import io.shardgate.data.NestedColumn;
import io.shardgate.data.NullableColumn;
import io.shardgate.data.NullableType;
import io.shardgate.data.SimpleType;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.Settings;
import java.util.UUID;

/** The parser and the printer of each type. */
public final class TextValues {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private TextValues() {}

    /** Reads a value without quotes or escapes. No text means NULL to it: that is for each format to say. */
    public static ValueParser parser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple) {
            return switch (simple) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                    new IntegerText(simple, IntegerText.Notation.TEXT);
                case FLOAT32, FLOAT64 -> new FloatText(simple);
                case BOOL -> BoolText::parse;
                case DATE, DATE32 -> new DateText(simple, settings);
                case IPV4 -> AddressText::parseV4;
                case IPV6 -> AddressText::parseV6;
                case UUID -> UuidText::parse;
                case STRING -> StringText::parse;
                case NOTHING ->
                    (text, from, to, into) -> {
                        throw Unreadable.value(ErrorCode.CANNOT_PARSE_TEXT, type, text, from, to, "it has no values");
                    };
            };
        } else if (type instanceof DateTimeType || type instanceof DateTime64Type) {
            return new TimeParser(type, settings);
        } else if (type instanceof DecimalType decimal) {
            return new DecimalText(decimal, /* cuts= */ true);
        } else if (type instanceof EnumType enumeration) {
            return new EnumText(enumeration);
        } else if (type instanceof FixedStringType fixed) {
            return (text, from, to, into) -> StringText.parseFixed(fixed, text, from, to, into);
        } else if (type instanceof NullableType nullable) {
            return intoNullable(parser(nullable.inner(), settings));
        } else if (type instanceof LowCardinalityType) {
            return parser(type.plain(), settings);
        }
        return literalParser(type, settings);
    }

    /**
     * Reads what JSON or SQL wrote as a number, and not as a string. To dates, times and enums such a number is a
     * count: 20250304 is not a day in March.
     */
    public static ValueParser numberParser(DataType type, Settings settings) {
        DataType base = type.base();
        ValueParser parser;
        if (base == SimpleType.DATE || base == SimpleType.DATE32) {
            parser = new DateText((SimpleType) base, settings)::parseDays;
        } else if (base instanceof DateTimeType || base instanceof DateTime64Type) {
            parser = new TimeParser(base, settings)::parseEpoch;
        } else if (base instanceof EnumType enumeration) {
            parser = new EnumText(enumeration)::parseNumber;
        } else if (base.isInteger()) {
            parser = new IntegerText((SimpleType) base, IntegerText.Notation.NUMBER);
        } else {
            parser = parser(base, settings);
        }
        return type.isNullable() ? intoNullable(parser) : parser;
    }

    /** As {@link #parser}, but an integer must be plain digits, and a decimal loses none. */
    public static ValueParser strictParser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple && simple.isInteger()) {
            return new IntegerText(simple, IntegerText.Notation.DIGITS);
        }
        return type instanceof DecimalType decimal
                ? new DecimalText(decimal, /* cuts= */ false)
                : parser(type, settings);
    }

    /** Reads a value as SQL writes it: {@code 1}, {@code 'a'}, {@code NULL}, {@code ['a']}, {@code {'a':1}}. */
    public static ValueParser literalParser(DataType type, Settings settings) {
        return new LiteralParser(type, settings);
    }

    /** Prints what ClickHouse's {@code toString} gives, and {@code NULL} for NULL. */
    public static ValuePrinter printer(DataType type) {
        if (type instanceof SimpleType simple) {
            return switch (simple) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                    new IntegerText(simple, IntegerText.Notation.TEXT);
                case FLOAT32, FLOAT64 -> new FloatText(simple);
                case BOOL -> BoolText::print;
                case DATE, DATE32 -> (column, row, into) -> DateText.print(((LongColumn) column).get(row), into);
                case IPV4 -> (column, row, into) -> AddressText.printV4(((LongColumn) column).get(row), into);
                case IPV6 -> AddressText::printV6;
                case UUID -> UuidText::print;
                case STRING -> StringText::print;
                case NOTHING -> (column, row, into) -> into.append(NULL);
            };
        } else if (type instanceof DateTimeType || type instanceof DateTime64Type) {
            return new TimePrinter(type);
        } else if (type instanceof DecimalType decimal) {
            return new DecimalText(decimal, /* cuts= */ true);
        } else if (type instanceof EnumType enumeration) {
            return new EnumText(enumeration);
        } else if (type instanceof FixedStringType) {
            return StringText::print;
        } else if (type instanceof NullableType nullable) {
            return orNull(printer(nullable.inner()), NULL);
        } else if (type instanceof LowCardinalityType) {
            return printer(type.plain());
        }
        return literalPrinter(type);
    }

    /** Prints what {@link #literalParser} reads. */
    public static ValuePrinter literalPrinter(DataType type) {
        DataType plain = type.plain();
        if (plain instanceof NullableType nullable) {
            return orNull(literalPrinter(nullable.inner()), NULL);
        } else if (plain instanceof ArrayType array) {
            return arrayPrinter(literalPrinter(array.element()));
        } else if (plain instanceof MapType map) {
            return mapPrinter(literalPrinter(map.key()), literalPrinter(map.value()));
        } else if (isBare(plain)) {
            return printer(plain);
        }
        ValuePrinter escaped = escapedPrinter(plain, Escapes::escape);
        return (column, row, into) -> {
            escaped.print(column, row, into.append('\''));
            into.append('\'');
        };
    }

    /** Prints a type that is not Nullable, escaping whatever in it could be a user's own text. */
    public static ValuePrinter escapedPrinter(DataType type, Escaper escaper) {
        if (isString(type)) {
            return (column, row, into) -> {
                BytesColumn strings = (BytesColumn) column;
                escaper.escape(strings.bytes(), strings.start(row), strings.end(row), into);
            };
        }
        ValuePrinter printer = printer(type);
        if (!(type instanceof EnumType || type instanceof ArrayType || type instanceof MapType)) {
            return printer;
        }
        return (column, row, into) -> {
            TextBuffer text = new TextBuffer();
            printer.print(column, row, text);
            escaper.escape(text.bytes(), 0, text.end(), into);
        };
    }

    /** Prints a Nullable column. */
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
        return listPrinter('[', (column, i, into) -> element.print(((NestedColumn) column).child(0), i, into), ']');
    }

    public static ValuePrinter mapPrinter(ValuePrinter key, ValuePrinter value) {
        ValuePrinter entry = (column, i, into) -> {
            key.print(((NestedColumn) column).child(0), i, into);
            value.print(((NestedColumn) column).child(1), i, into.append(':'));
        };
        return listPrinter('{', entry, '}');
    }

    /** Whether every format writes this type without quotes. */
    public static boolean isBare(DataType type) {
        return isNumber(type) || type == SimpleType.BOOL || type == SimpleType.NOTHING;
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
            NestedColumn lists = (NestedColumn) column;
            into.append(open);
            for (int i = lists.start(row); i < lists.end(row); i++) {
                item.print(lists, i, i == lists.start(row) ? into : into.append(','));
            }
            into.append(close);
        };
    }

    private static ValueParser intoNullable(ValueParser inner) {
        return (text, from, to, into) -> inner.parse(text, from, to, ((NullableColumn) into).values());
    }
}
