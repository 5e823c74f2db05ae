package io.shardgate.function.scalar.json;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.STRING;
import static io.shardgate.type.SimpleType.UINT64;
import static io.shardgate.type.SimpleType.UINT8;
import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.NullPropagation;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.scalar.array.ArrayNodes;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.TextBuffer;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.JsonType;
import io.shardgate.type.NullableType;
import io.shardgate.type.TupleType;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The functions that read a value of a JSON text by a path of keys, and of positions that count from 1 or backwards
 * from -1. As in ClickHouse, the result is its type's default if the text is not JSON or has no such value.
 */
public final class JsonFunctions {
    private static final DataType STRINGS = new ArrayType(STRING);
    private static final JsonConverter RAW = (json, node, into) -> JsonConverter.appendText(json.raw(node), into);
    private static final JsonConverter EXISTS = (json, node, into) -> JsonConverter.appendLong(1, into);

    /** What a function computes from the value that its path leads to. */
    private record Result(DataType type, JsonConverter converter) {}

    private JsonFunctions() {}

    public static void register(FunctionRegistry registry) {
        define(registry, "isValidJSON", 1, 1, arguments -> extract(arguments, 1, false, new Result(UINT8, EXISTS)));
        ofPath(registry, "JSONHas", UINT8, EXISTS);
        ofPath(registry, "JSONLength", UINT64, (json, node, into) -> JsonConverter.appendLong(json.size(node), into));
        ofPath(
                registry,
                "JSONType",
                kinds(),
                (json, node, into) -> JsonConverter.appendLong(json.kind(node).number, into));
        ofPath(registry, "JSONKey", STRING, (json, node, into) -> json.isMember(node) && appendKey(json, node, into));
        extraction(registry, "String", STRING, JsonConverterFactory.STRINGS);
        extraction(registry, "Raw", STRING, RAW);
        extraction(registry, "Int", INT64, exceptBools(INT64));
        extraction(registry, "UInt", UINT64, exceptBools(UINT64));
        extraction(registry, "Float", FLOAT64, exceptBools(FLOAT64));
        extraction(registry, "Bool", UINT8, JsonFunctions::bool);
        extraction(registry, "Keys", STRINGS, children(JsonKind.OBJECT, JsonFunctions::appendKey));
        extraction(registry, "ArrayRaw", STRINGS, children(JsonKind.ARRAY, RAW));
        Result rawMembers = members(STRING, RAW);
        extraction(registry, "KeysAndValuesRaw", rawMembers.type(), rawMembers.converter());
        typedExtraction(registry, "", type -> new Result(type, JsonConverter.to(type)));
        typedExtraction(registry, "KeysAndValues", type -> members(type, JsonConverter.to(type)));
        registry.strict(
                "JSONArrayLength json_array_length",
                1,
                1,
                arguments ->
                        extract(arguments, 1, false, new Result(new NullableType(UINT64), JsonFunctions::arrayLength)));
        define(registry, "JSONAllPaths", 1, 1, arguments -> {
            arguments.require(0, JsonType.class::isInstance, "JSON");
            return extract(arguments, 1, false, new Result(STRINGS, JsonFunctions::allPaths));
        });
    }

    /** Builds the value at a path of keys in a String or a JSON, as {@code JSONExtract} converts it to the type. */
    public static ExpressionNode extract(ExpressionNode json, List<String> keys, DataType type) {
        List<ExpressionNode> path = keys.stream().map(ExpressionNode::constant).toList();
        return extract(json, path, false, new Result(type, JsonConverter.to(type)));
    }

    /** Defines a function that gives NULL for a NULL argument, but whose result is never made LowCardinality. */
    private static void define(
            FunctionRegistry registry, String names, int min, int max, FunctionRegistry.ScalarFunction function) {
        registry.raw(
                names,
                min,
                max,
                arguments -> NullPropagation.bind(
                        arguments.all().stream().map(ArrayNodes::plain).toList(),
                        present -> function.bind(arguments.withNodes(present))));
    }

    static ExpressionNode document(FunctionArguments arguments) {
        return arguments.require(0, type -> TextCodecs.isString(type) || type instanceof JsonType, "a string or JSON");
    }

    private static void ofPath(FunctionRegistry registry, String name, DataType type, JsonConverter converter) {
        define(
                registry,
                name,
                1,
                ANY,
                arguments -> extract(arguments, arguments.size(), false, new Result(type, converter)));
    }

    private static void extraction(FunctionRegistry registry, String suffix, DataType type, JsonConverter converter) {
        ofPath(registry, "JSONExtract" + suffix, type, converter);
        define(
                registry,
                "JSONExtract" + suffix + "CaseInsensitive",
                1,
                ANY,
                arguments -> extract(arguments, arguments.size(), true, new Result(type, converter)));
    }

    /** Defines a function whose last argument names a type. */
    private static void typedExtraction(FunctionRegistry registry, String suffix, Function<DataType, Result> result) {
        for (boolean anyCase : List.of(false, true)) {
            define(registry, "JSONExtract" + suffix + (anyCase ? "CaseInsensitive" : ""), 2, ANY, arguments -> {
                int last = arguments.size() - 1;
                return extract(arguments, last, anyCase, result.apply(SqlParser.type(arguments.constantString(last))));
            });
        }
    }

    private static ExpressionNode extract(FunctionArguments arguments, int endOfPath, boolean anyCase, Result result) {
        List<ExpressionNode> path = IntStream.range(1, endOfPath)
                .mapToObj(i -> arguments.require(
                        i, type -> TextCodecs.isString(type) || type.isInteger(), "a key or a position"))
                .toList();
        return extract(document(arguments), path, anyCase, result);
    }

    private static ExpressionNode extract(
            ExpressionNode texts, List<ExpressionNode> path, boolean anyCase, Result result) {
        List<JsonPathStep> steps = IntStream.range(0, path.size())
                .mapToObj(i -> step(texts.type(), path, i, anyCase))
                .toList();
        return ExpressionNode.lazy(
                result.type(), Stream.concat(Stream.of(texts), path.stream()).toList(), rows -> {
                    SharedColumn documents = texts.evaluateShared(rows);
                    List<SharedColumn> names =
                            path.stream().map(node -> node.evaluateShared(rows)).toList();
                    JsonDocument json = new JsonDocument();
                    return ColumnLoops.build(result.type(), rows.size(), (row, into) -> {
                        int node = json.root((BytesColumn) documents.values(), documents.indexOf(row));
                        for (int i = 0; i < steps.size() && node != JsonDocument.MISSING; i++) {
                            rows.account(json.nodes(node));
                            node = steps.get(i)
                                    .follow(
                                            json,
                                            node,
                                            names.get(i).values(),
                                            names.get(i).indexOf(row));
                        }
                        result.converter().appendOrDefault(result.type(), json, node, into);
                    });
                });
    }

    private static JsonPathStep step(DataType document, List<ExpressionNode> path, int index, boolean anyCase) {
        if (path.get(index).type().isInteger()) {
            return JsonPathStep::position;
        } else if (anyCase) {
            return JsonPathStep::keyInAnyCase;
        } else if (!(document instanceof JsonType)) {
            return JsonPathStep::key;
        }
        boolean keyFollows =
                index + 1 < path.size() && !path.get(index + 1).type().isInteger();
        return keyFollows ? JsonPathStep::dottedKeyOfObject : JsonPathStep::dottedKey;
    }

    private static JsonConverter exceptBools(DataType type) {
        JsonConverter numbers = JsonConverter.to(type);
        return (json, node, into) -> json.kind(node) != JsonKind.BOOL && numbers.append(json, node, into);
    }

    private static boolean bool(JsonDocument json, int node, Column into) {
        JsonKind kind = json.kind(node);
        boolean isTrue = kind == JsonKind.BOOL ? json.isTrue(node) : kind.isInteger() && json.toDouble(node) != 0;
        return JsonConverter.appendLong(isTrue ? 1 : 0, into);
    }

    private static boolean arrayLength(JsonDocument json, int node, Column into) {
        return json.kind(node) == JsonKind.ARRAY
                && JsonConverter.appendLong(json.size(node), ColumnLoops.valuesOf(into));
    }

    private static boolean appendKey(JsonDocument json, int value, Column into) {
        return JsonConverter.appendText(json.text(json.keyOf(value)), into);
    }

    /** Converts a container to an array, which leaves out the children that do not convert. */
    private static JsonConverter children(JsonKind kind, JsonConverter element) {
        return (json, container, into) -> {
            ListColumn lists = (ListColumn) into;
            int node = json.kind(container) == kind ? json.first(container) : JsonDocument.MISSING;
            for (; node != JsonDocument.MISSING; node = json.after(container, node)) {
                element.append(json, node, lists.child(0));
                ExpressionLimits.checkSize(lists.byteSize());
            }
            lists.endRow();
            return true;
        };
    }

    private static Result members(DataType type, JsonConverter values) {
        return new Result(
                new ArrayType(new TupleType(List.of(STRING, type))),
                children(
                        JsonKind.OBJECT,
                        (json, node, into) -> values.append(json, node, ((TupleColumn) into).child(1))
                                && appendKey(json, node, ((TupleColumn) into).child(0))));
    }

    private static boolean allPaths(JsonDocument json, int root, Column into) {
        ListColumn lists = (ListColumn) into;
        BytesColumn paths = (BytesColumn) lists.child(0);
        appendPaths(json, root, json.scratch(), paths);
        lists.endRow();
        return true;
    }

    private static void appendPaths(JsonDocument json, int object, TextBuffer prefix, BytesColumn into) {
        int length = prefix.end();
        for (int node = json.first(object); node != JsonDocument.MISSING; node = json.after(object, node)) {
            TextBuffer key = json.text(json.keyOf(node));
            prefix.append(key.bytes(), 0, key.end());
            if (json.kind(node) == JsonKind.OBJECT) {
                appendPaths(json, node, prefix.append('.'), into);
            } else {
                JsonConverter.appendText(prefix, into);
                ExpressionLimits.checkSize(into.byteSize());
            }
            prefix.truncate(length);
        }
    }

    private static DataType kinds() {
        return SqlParser.type(Arrays.stream(JsonKind.values())
                .map(kind -> "'" + kind.label + "' = " + kind.number)
                .collect(joining(", ", "Enum8(", ")")));
    }
}
