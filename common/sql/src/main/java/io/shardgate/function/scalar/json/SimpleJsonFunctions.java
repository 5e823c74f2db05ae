package io.shardgate.function.scalar.json;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.US_ASCII;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.text.Ascii;
import io.shardgate.text.ByteSearch;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.json.JsonEscapes;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.Arrays;
import java.util.function.Supplier;

/**
 * The functions that read what follows the first {@code "key":} of a text, at any depth. They do not parse the text, so
 * they allow no space around the colon.
 */
public final class SimpleJsonFunctions {
    private static final byte[] TRUE = "true".getBytes(US_ASCII);

    /** Appends the value that starts at {@code from}, or nothing if there is none. It may use the empty buffer. */
    @FunctionalInterface
    private interface Reader {
        void append(byte[] text, int from, int to, TextBuffer scratch, Column into);
    }

    private SimpleJsonFunctions() {}

    public static void register(FunctionRegistry registry) {
        define(registry, "Has", UINT8, () -> (text, from, to, scratch, into) -> JsonConverter.appendLong(1, into));
        define(registry, "ExtractBool", UINT8, () -> SimpleJsonFunctions::bool);
        define(registry, "ExtractInt", INT64, () -> integers(INT64));
        define(registry, "ExtractUInt", UINT64, () -> integers(UINT64));
        define(registry, "ExtractFloat", FLOAT64, () -> SimpleJsonFunctions::real);
        define(registry, "ExtractString", STRING, () -> SimpleJsonFunctions::string);
        define(registry, "ExtractRaw", STRING, () -> SimpleJsonFunctions::raw);
    }

    private static void define(FunctionRegistry registry, String suffix, DataType type, Supplier<Reader> readers) {
        registry.strict("simpleJSON" + suffix + " visitParam" + suffix, 2, 2, arguments -> {
            TextBuffer key = new TextBuffer()
                    .append('"')
                    .append(arguments.constantBytes(1))
                    .append("\":");
            return arguments.string(0).transform(type, column -> {
                BytesColumn texts = (BytesColumn) column;
                Reader reader = readers.get();
                TextBuffer scratch = new TextBuffer();
                return ColumnLoops.build(type, texts.size(), (row, into) -> {
                    int at = ByteSearch.indexOf(
                            texts.bytes(), texts.start(row), texts.end(row), key.bytes(), 0, key.end());
                    if (at >= 0) {
                        scratch.clear();
                        reader.append(texts.bytes(), at + key.end(), texts.end(row), scratch, into);
                    }
                    if (into.size() == row) {
                        into.appendZero();
                    }
                });
            });
        });
    }

    private static void bool(byte[] text, int from, int to, TextBuffer scratch, Column into) {
        boolean isTrue = Arrays.equals(text, from, Math.min(to, from + TRUE.length), TRUE, 0, TRUE.length);
        JsonConverter.appendLong(isTrue ? 1 : 0, into);
    }

    private static Reader integers(SimpleType type) {
        IntegerText integer = new IntegerText();
        return (text, from, to, scratch, into) -> {
            int start = afterQuote(text, from, to);
            if (integer.parse(text, start, Ascii.skipDigits(text, Ascii.skipSign(text, start, to), to))
                    && integer.fits(type)) {
                JsonConverter.appendLong(integer.value(), into);
            }
        };
    }

    private static void real(byte[] text, int from, int to, TextBuffer scratch, Column into) {
        int start = afterQuote(text, from, to);
        int digits = Ascii.skipSign(text, start, to);
        int end = Ascii.skipDigits(text, digits, to);
        end = end < to && text[end] == '.' ? Ascii.skipDigits(text, end + 1, to) : end;
        if (end < to && (text[end] | ' ') == 'e') {
            int exponent = Ascii.skipSign(text, end + 1, to);
            end = exponent < to && Ascii.isDigit(text[exponent]) ? Ascii.skipDigits(text, exponent, to) : end;
        }
        LongColumn numbers = (LongColumn) into;
        if (Ascii.isNumber(text, start, end)) {
            numbers.appendDouble(JavaDoubleParser.parseDouble(text, start, end - start));
        } else if (Ascii.equalsIgnoreCase(text, digits, Math.min(to, digits + 3), "inf")) {
            numbers.appendDouble(text[start] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        } else if (Ascii.equalsIgnoreCase(text, digits, Math.min(to, digits + 3), "nan")) {
            numbers.appendDouble(Double.NaN);
        }
    }

    /** A backslash before a character that needs none is dropped. A bad Unicode escape makes the string empty. */
    private static void string(byte[] text, int from, int to, TextBuffer scratch, Column into) {
        int end = from < to && text[from] == '"' ? closingQuote(text, from, to) : to;
        if (end >= to) {
            return;
        }
        int plain = from + 1;
        for (int at = plain; at < end; at += text[at] == '\\' ? 2 : 1) {
            if (text[at] == '\\' && text[at + 1] == 'u' && JsonEscapes.codeUnit(text, at, end) < 0) {
                return;
            } else if (text[at] == '\\' && "\"\\/bfnrtu".indexOf(text[at + 1]) < 0) {
                JsonEscapes.unescape(text, plain, at, /* keepsBadEscapes= */ true, scratch);
                plain = at + 1;
            }
        }
        JsonEscapes.unescape(text, plain, end, /* keepsBadEscapes= */ true, scratch);
        JsonConverter.appendText(scratch, into);
    }

    /** A raw value ends before the first comma or closing brace that is outside its own strings and brackets. */
    private static void raw(byte[] text, int from, int to, TextBuffer closers, Column into) {
        for (int at = from; at < to; at = text[at] == '"' ? closingQuote(text, at, to) + 1 : at + 1) {
            if (text[at] == '[' || text[at] == '{') {
                closers.append(text[at] == '[' ? ']' : '}');
            } else if (closers.end() > 0 && text[at] == closers.bytes()[closers.end() - 1]) {
                closers.truncate(closers.end() - 1);
            } else if (closers.end() == 0 && (text[at] == ',' || text[at] == '}')) {
                ((BytesColumn) into).append(text, from, at);
                return;
            }
        }
    }

    /** Returns an offset that is not below {@code to} if the string is not closed. */
    private static int closingQuote(byte[] text, int quote, int to) {
        int at = quote + 1;
        while (at < to && text[at] != '"') {
            at += text[at] == '\\' ? 2 : 1;
        }
        return at;
    }

    private static int afterQuote(byte[] text, int from, int to) {
        return from < to && text[from] == '"' ? from + 1 : from;
    }
}
