package io.shardgate.function.scalar.string;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.cast.StringCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.text.ValueParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.io.StringWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/**
 * The functions that extract a value from a JSON string, by a path of constant keys and of positions counted from 1. As
 * in ClickHouse, the result is its type's default if the string is not JSON or has no such value.
 */
public final class JsonFunctions {
    private static final JsonFactory JSON = new JsonFactory();

    /** Appends the value that the parser is at, or nothing if it is not of the wanted kind. */
    @FunctionalInterface
    private interface Extraction {
        void append(JsonParser value, Column into);
    }

    private JsonFunctions() {}

    public static void register(FunctionRegistry registry) {
        Extraction one = (value, into) -> ((LongColumn) into).append(1);
        registry.strict("isValidJSON", 1, 1, arguments -> extract(arguments, UINT8, one));
        register(registry, "JSONHas", UINT8, one);
        register(registry, "JSONExtractRaw", STRING, JsonFunctions::raw);
        register(registry, "JSONExtractString", STRING, JsonFunctions::string);
        register(registry, "JSONExtractInt", INT64, number(INT64));
        register(registry, "JSONExtractUInt", UINT64, number(UINT64));
        register(registry, "JSONExtractFloat", FLOAT64, number(FLOAT64));
        register(registry, "JSONExtractBool", UINT8, JsonFunctions::bool);
    }

    private static void register(FunctionRegistry registry, String name, DataType type, Extraction extraction) {
        registry.strict(name, 1, FunctionRegistry.ANY, arguments -> extract(arguments, type, extraction));
    }

    private static ExpressionNode extract(FunctionArguments arguments, DataType type, Extraction extraction) {
        List<Predicate<JsonParser>> path = IntStream.range(1, arguments.size())
                .mapToObj(i -> step(arguments, i))
                .toList();
        return arguments.string(0).transform(type, column -> {
            Column results = type.newColumn();
            for (int row = 0; row < column.size(); row++) {
                if (!read((BytesColumn) column, row, path, value -> extraction.append(value, results))) {
                    results.truncate(row);
                }
                if (results.size() == row) {
                    results.appendZero();
                }
            }
            return results;
        });
    }

    /**
     * Passes the value at the path to {@code found}, and returns whether the whole text is one JSON value. That is
     * known only afterwards, so the caller must undo what {@code found} did if the result is false.
     */
    private static boolean read(
            BytesColumn texts, int row, List<Predicate<JsonParser>> path, Consumer<JsonParser> found) {
        try (JsonParser parser =
                JSON.createParser(ObjectReadContext.empty(), texts.bytes(), texts.start(row), texts.length(row))) {
            if (parser.nextToken() != null && path.stream().allMatch(step -> step.test(parser))) {
                found.accept(parser);
            }
            while (!parser.streamReadContext().inRoot()) {
                parser.nextToken();
            }
            return parser.nextToken() == null;
        } catch (JacksonException notJson) {
            return false;
        }
    }

    /**
     * Returns a step of the path. It moves a parser from a container to the member that the argument names, and returns
     * whether that member exists.
     */
    private static Predicate<JsonParser> step(FunctionArguments arguments, int index) {
        if (TextCodecs.isString(arguments.type(index))) {
            String key = arguments.constantString(index);
            return parser ->
                    parser.isExpectedStartObjectToken() && enter(parser, position -> key.equals(parser.currentName()));
        }
        int wanted = arguments.constantInt(index, 0);
        if (wanted < 0) {
            throw ErrorCode.NOT_IMPLEMENTED.exception("A position from the end is not supported in "
                    + arguments.call().function());
        }
        return parser -> parser.currentToken().isStructStart() && enter(parser, position -> position == wanted);
    }

    private static boolean enter(JsonParser parser, IntPredicate isWanted) {
        for (int position = 1; !parser.nextToken().isStructEnd(); position++) {
            if (parser.hasToken(JsonToken.PROPERTY_NAME)) {
                parser.nextToken();
            }
            if (isWanted.test(position)) {
                return true;
            }
            parser.skipChildren();
        }
        return false;
    }

    private static void string(JsonParser value, Column into) {
        if (value.hasToken(JsonToken.VALUE_STRING)) {
            ((BytesColumn) into).append(value.getString());
        } else if (!value.hasToken(JsonToken.VALUE_NULL)) {
            raw(value, into);
        }
    }

    private static void raw(JsonParser value, Column into) {
        StringWriter text = new StringWriter();
        try (JsonGenerator generator = JSON.createGenerator(ObjectWriteContext.empty(), text)) {
            generator.copyCurrentStructure(value);
        }
        ((BytesColumn) into).append(text.toString());
    }

    private static void bool(JsonParser value, Column into) {
        boolean isTrue = value.hasToken(JsonToken.VALUE_TRUE)
                || (value.hasToken(JsonToken.VALUE_NUMBER_INT) && value.getDoubleValue() != 0);
        ((LongColumn) into).append(isTrue ? 1 : 0);
    }

    /** The extraction also accepts a number in quotes. It truncates a fraction if the type is an integer. */
    private static Extraction number(SimpleType type) {
        ValueParser exact = StringCast.exactParser(type);
        ValueParser floats = StringCast.exactParser(FLOAT64);
        UnaryOperator<Column> fromFloat = CastMode.EXACT.converter(FLOAT64, type);
        return (value, into) -> {
            byte[] text = value.getString().getBytes(UTF_8);
            LongColumn real = new LongColumn();
            if (!succeeds(() -> exact.parse(text, 0, text.length, into))
                    && succeeds(() -> floats.parse(text, 0, text.length, real))) {
                Column whole =
                        new LongColumn(new long[] {NumericValues.toBits(NumericValues.truncate(real.getDouble(0)))});
                succeeds(() -> into.appendRange(fromFloat.apply(whole), 0, 1));
            }
        };
    }

    private static boolean succeeds(Runnable conversion) {
        try {
            conversion.run();
            return true;
        } catch (ShardgateException doesNotFit) {
            return false;
        }
    }
}
