package io.shardgate.text.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.Settings;
import io.shardgate.text.BackslashEscapes;
import io.shardgate.text.Escaper;
import io.shardgate.text.ParseErrors;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.ValuePrinter;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.DateTime64Type;
import io.shardgate.type.DateTimeType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.EnumType;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.LowCardinalityType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.SimpleType;
import java.util.UUID;

/** The parser and the printer of each type. */
public final class TextCodecs {
    private static final byte[] NULL = "NULL".getBytes(UTF_8);

    private TextCodecs() {}

    /** Reads a value without quotes or escapes. No text means NULL to it: that is for each format to say. */
    public static ValueParser parser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple) {
            return switch (simple) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                    new IntegerTextCodec(simple, IntegerTextCodec.Notation.TEXT);
                case FLOAT32, FLOAT64 -> new FloatTextCodec(simple);
                case BOOL -> BoolTextCodec::parse;
                case DATE, DATE32 -> new DateTextCodec(simple, settings);
                case IPV4 -> IpAddressTextCodec::parseV4;
                case IPV6 -> IpAddressTextCodec::parseV6;
                case UUID -> UuidTextCodec::parse;
                case STRING -> StringTextCodec::parse;
                case NOTHING ->
                    (text, from, to, into) -> {
                        throw ParseErrors.invalidValue(
                                ErrorCode.CANNOT_PARSE_TEXT, type, text, from, to, "it has no values");
                    };
            };
        } else if (type instanceof DateTimeType || type instanceof DateTime64Type) {
            return new DateTimeParser(type, settings);
        } else if (type instanceof DecimalType decimal) {
            return new DecimalTextCodec(decimal, /* cuts= */ true);
        } else if (type instanceof EnumType enumeration) {
            return new EnumTextCodec(enumeration);
        } else if (type instanceof FixedStringType fixed) {
            return (text, from, to, into) -> StringTextCodec.parseFixed(fixed, text, from, to, into);
        } else if (type instanceof NullableType nullable) {
            return intoNullable(parser(nullable.inner(), settings));
        } else if (type instanceof LowCardinalityType) {
            return parser(type.withoutLowCardinality(), settings);
        }
        return literalParser(type, settings);
    }

    /**
     * Reads what JSON or SQL wrote as a number, and not as a string. To dates, times and enums such a number is a
     * count: 20250304 is not a day in March.
     */
    public static ValueParser numberParser(DataType type, Settings settings) {
        DataType base = type.baseType();
        ValueParser parser;
        if (base == SimpleType.DATE || base == SimpleType.DATE32) {
            parser = new DateTextCodec((SimpleType) base, settings)::parseDays;
        } else if (base instanceof DateTimeType || base instanceof DateTime64Type) {
            parser = new DateTimeParser(base, settings)::parseEpoch;
        } else if (base instanceof EnumType enumeration) {
            parser = new EnumTextCodec(enumeration)::parseNumber;
        } else if (base.isInteger()) {
            parser = new IntegerTextCodec((SimpleType) base, IntegerTextCodec.Notation.NUMBER);
        } else {
            parser = parser(base, settings);
        }
        return type.isNullable() ? intoNullable(parser) : parser;
    }

    /** As {@link #parser}, but an integer must be plain digits, and a decimal loses none. */
    public static ValueParser strictParser(DataType type, Settings settings) {
        if (type instanceof SimpleType simple && simple.isInteger()) {
            return new IntegerTextCodec(simple, IntegerTextCodec.Notation.DIGITS);
        }
        return type instanceof DecimalType decimal
                ? new DecimalTextCodec(decimal, /* cuts= */ false)
                : parser(type, settings);
    }

    /** Reads a value as SQL writes it: {@code 1}, {@code 'a'}, {@code NULL}, {@code ['a']}, {@code {'a':1}}. */
    public static ValueParser literalParser(DataType type, Settings settings) {
        return new LiteralValueParser(type, settings);
    }

    /** Prints what ClickHouse's {@code toString} gives, and {@code NULL} for NULL. */
    public static ValuePrinter printer(DataType type) {
        if (type instanceof SimpleType simple) {
            return switch (simple) {
                case UINT8, UINT16, UINT32, UINT64, INT8, INT16, INT32, INT64 ->
                    new IntegerTextCodec(simple, IntegerTextCodec.Notation.TEXT);
                case FLOAT32, FLOAT64 -> new FloatTextCodec(simple);
                case BOOL -> BoolTextCodec::print;
                case DATE, DATE32 -> (column, row, into) -> DateTextCodec.print(((LongColumn) column).get(row), into);
                case IPV4 -> (column, row, into) -> IpAddressTextCodec.printV4(((LongColumn) column).get(row), into);
                case IPV6 -> IpAddressTextCodec::printV6;
                case UUID -> UuidTextCodec::print;
                case STRING -> StringTextCodec::print;
                case NOTHING -> (column, row, into) -> into.append(NULL);
            };
        } else if (type instanceof DateTimeType || type instanceof DateTime64Type) {
            return new DateTimePrinter(type);
        } else if (type instanceof DecimalType decimal) {
            return new DecimalTextCodec(decimal, /* cuts= */ true);
        } else if (type instanceof EnumType enumeration) {
            return new EnumTextCodec(enumeration);
        } else if (type instanceof FixedStringType) {
            return StringTextCodec::print;
        } else if (type instanceof NullableType nullable) {
            return orNull(printer(nullable.inner()), NULL);
        } else if (type instanceof LowCardinalityType) {
            return printer(type.withoutLowCardinality());
        }
        return literalPrinter(type);
    }

    /** Prints what {@link #literalParser} reads. */
    public static ValuePrinter literalPrinter(DataType type) {
        DataType plain = type.withoutLowCardinality();
        if (plain instanceof NullableType nullable) {
            return orNull(literalPrinter(nullable.inner()), NULL);
        } else if (plain instanceof ArrayType array) {
            return arrayPrinter(literalPrinter(array.element()));
        } else if (plain instanceof MapType map) {
            return mapPrinter(literalPrinter(map.key()), literalPrinter(map.value()));
        } else if (isUnquoted(plain)) {
            return printer(plain);
        }
        ValuePrinter escaped = escapedPrinter(plain, BackslashEscapes::escape);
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
            ListColumn lists = (ListColumn) column;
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
