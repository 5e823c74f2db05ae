package io.shardgate.function.scalar.json;

import io.shardgate.function.cast.StringCast;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.settings.StatementSettings;
import io.shardgate.text.Ascii;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DecimalType;
import io.shardgate.type.SimpleType;
import io.shardgate.type.WideIntegerType;
import java.math.BigDecimal;

/** Converts JSON values to numbers. A number in quotes counts as one, and so do {@code true} and {@code false}. */
final class JsonNumbers {
    private JsonNumbers() {}

    /** A fraction is cut off, and a number outside the type does not convert. */
    static JsonConverter integers(SimpleType type) {
        int bits = Byte.SIZE * type.width() - (type.isSignedInteger() ? 1 : 0);
        double limit = Math.scalb(1.0, bits);
        double least = type.isSignedInteger() ? -limit : 0;
        return (json, node, into) -> {
            IntegerText integer = json.integer(node);
            if (integer != null) {
                return integer.fits(type) && JsonConverter.appendLong(integer.value(), into);
            }
            double value = toDouble(json, node);
            return value >= least
                    && value < limit
                    && value <= limit - 1
                    && JsonConverter.appendLong(
                            value < 0x1p63 ? (long) value : (long) (value - 0x1p63) | Long.MIN_VALUE, into);
        };
    }

    static JsonConverter wideIntegers(WideIntegerType type) {
        ValueParser parser = StringCast.exactParser(type);
        return (json, node, into) -> {
            double value = toDouble(json, node);
            if (!Double.isFinite(value)) {
                return false;
            }
            TextBuffer text = json.text(node);
            if (Ascii.skipDigits(text.bytes(), Ascii.skipSign(text.bytes(), 0, text.end()), text.end()) < text.end()) {
                text.clear();
                text.append(new BigDecimal(value).toBigInteger().toString());
            }
            return JsonConverterFactory.parses(parser, text, into);
        };
    }

    static JsonConverter floats(SimpleType type) {
        ValueParser named = StringCast.exactParser(type);
        return (json, node, into) -> {
            double value = toDouble(json, node);
            if (!Double.isNaN(value)) {
                return JsonConverter.appendLong(NumericValues.toBits(value, type), into);
            }
            return json.kind(node) == JsonKind.STRING
                    && isNanOrInfinity(json.text(node))
                    && JsonConverterFactory.parses(named, json.text(node), into);
        };
    }

    /** A number that is too large for the type is an error, so that an amount never becomes 0 in silence. */
    static JsonConverter decimals(DecimalType type) {
        ValueParser parser = TextCodecs.parser(type, StatementSettings.DEFAULTS);
        return (json, node, into) -> {
            if (!json.isNumeric(node)) {
                return false;
            }
            TextBuffer text = json.text(node);
            parser.parse(text.bytes(), 0, text.end(), into);
            return true;
        };
    }

    /** Returns NaN for a value that is no number. */
    private static double toDouble(JsonDocument json, int node) {
        if (json.kind(node) == JsonKind.BOOL) {
            return json.isTrue(node) ? 1 : 0;
        }
        return json.isNumeric(node) ? json.toDouble(node) : Double.NaN;
    }

    private static boolean isNanOrInfinity(TextBuffer text) {
        int word = Ascii.skipSign(text.bytes(), 0, text.end());
        return Ascii.equalsIgnoreCase(text.bytes(), word, text.end(), "nan")
                || Ascii.equalsIgnoreCase(text.bytes(), word, text.end(), "inf")
                || Ascii.equalsIgnoreCase(text.bytes(), word, text.end(), "infinity");
    }
}
