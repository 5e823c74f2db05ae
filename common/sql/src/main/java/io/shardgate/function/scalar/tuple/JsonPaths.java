package io.shardgate.function.scalar.tuple;

import static io.shardgate.type.SimpleType.FLOAT64;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.BytesColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.cast.CastMode;
import io.shardgate.function.cast.InferredJsonType;
import io.shardgate.function.cast.JsonValueCast;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.text.json.StoredJson;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.JsonType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Reads a JSON value by a path. A path that the type does not declare is <i>untyped</i>. ClickHouse gives it the type
 * Dynamic, which Shardgate lacks: here it is the value's text as a Nullable(String), but a cast starts from the JSON value.
 */
public final class JsonPaths {
    private static final DataType TEXT = new NullableType(STRING);

    private static final Pattern CONVERSIONS =
            Pattern.compile("to((U?Int|Float|Decimal)\\d+|String|Bool|Date(32|Time|Time64)?|UUID|IPv[46])");
    private static final Pattern COMPARISONS = Pattern.compile("equals|notEquals|(less|greater)(OrEquals)?");

    /** The functions that give for a value's text what they give for the value, wherever ClickHouse takes the value. */
    private static final Pattern TEXT_FUNCTIONS = Pattern.compile(
            "isNull|isNotNull|ifNull|coalesce|nullIf|assumeNotNull|if|multiIf|in|notIn|concat.*"
                    + "|(not)?i?like|match|extract|(starts|ends)With|position.*|(lower|upper)(UTF8)?|trim.*|replace.*|splitBy.*|substring.*|parse.*|to.*Or(Zero|Null|Default)",
            Pattern.CASE_INSENSITIVE);

    /** @param values the JSON text of each row's value, which is empty if the row has none */
    private record Untyped(ExpressionNode values) implements ExpressionNode.Origin {
        @Override
        public Optional<ExpressionNode> convert(CastMode mode, DataType to) {
            return Optional.of(cast(values, to, mode));
        }
    }

    private JsonPaths() {}

    /** Binds a call. If an argument is an untyped path, the call takes it as ClickHouse takes a Dynamic, or is refused. */
    public static ExpressionNode bind(
            String name, FunctionRegistry.ScalarFunction function, FunctionArguments arguments) {
        if (arguments.all().stream().noneMatch(JsonPaths::isUntyped)
                || TEXT_FUNCTIONS.matcher(name).matches()) {
            return function.bind(arguments);
        } else if (CONVERSIONS.matcher(name).matches()) {
            return arguments.get(0).cast(function.bind(arguments).type().baseType());
        } else if (COMPARISONS.matcher(name).matches() && arguments.size() == 2) {
            return function.bind(arguments.withNodes(List.of(
                    operand(name, arguments.get(0), arguments.type(1)),
                    operand(name, arguments.get(1), arguments.type(0)))));
        }
        throw needsType(name);
    }

    /** The path is {@code a.b} for a value, {@code a.b.:Int64} for a value of that type only, or {@code ^a.b} for an object. */
    static ExpressionNode read(ExpressionNode json, String path) {
        JsonType type = (JsonType) json.type().baseType();
        DataType declared = type.typedPaths().get(path);
        int colon = path.indexOf(".:");
        if (declared != null) {
            return values(json, path, declared instanceof MapType)
                    .transform(declared, values -> JsonValueCast.read(values, declared));
        } else if (path.startsWith("^")) {
            return cast(values(json, path.substring(1), true), new JsonType(""), CastMode.EXPLICIT);
        } else if (colon >= 0) {
            return ofType(values(json, path.substring(0, colon), false), path.substring(colon + 2));
        }
        for (Map.Entry<String, DataType> typed : type.typedPaths().entrySet()) {
            if (path.startsWith(typed.getKey() + ".")
                    && !typed.getValue().children().isEmpty()) {
                return Subcolumns.read(
                        read(json, typed.getKey()),
                        path.substring(typed.getKey().length() + 1));
            }
        }
        ExpressionNode values = values(json, path, false);
        return cast(values, TEXT, CastMode.EXPLICIT).withOrigin(new Untyped(values));
    }

    private static ExpressionNode values(ExpressionNode json, String path, boolean wantsObject) {
        byte[][] keys = Stream.of(path.split("\\.", -1)).map(StoredJson::key).toArray(byte[][]::new);
        return json.transform(STRING, column -> {
            BytesColumn objects = (BytesColumn) ColumnLoops.valuesOf(column);
            StoredJson reader = new StoredJson();
            return ColumnLoops.strings(column.size(), (row, into) -> {
                int at = ColumnLoops.isNull(column, row) ? StoredJson.MISSING : reader.open(objects, row);
                for (int i = 0; i < keys.length && at != StoredJson.MISSING; i++) {
                    at = reader.member(at, keys[i], wantsObject || i < keys.length - 1);
                }
                if (at != StoredJson.MISSING) {
                    into.append(objects.bytes(), at, reader.end(at));
                }
            });
        });
    }

    private static ExpressionNode ofType(ExpressionNode values, String typeName) {
        DataType type = SqlParser.type(typeName);
        InferredJsonType kind = InferredJsonType.having(type)
                .orElseThrow(() -> ErrorCode.NOT_IMPLEMENTED.exception(
                        "A JSON path can end in .:String, .:Int64, .:UInt64, .:Float64 or .:Bool. Write ::" + type
                                + " to convert its value"));
        ExpressionNode matching = values.mapStrings((text, from, to, into) ->
                into.append(text, from, InferredJsonType.of(text, from, to) == kind ? to : from));
        return cast(matching, new NullableType(type), CastMode.EXPLICIT);
    }

    private static ExpressionNode cast(ExpressionNode values, DataType to, CastMode mode) {
        return values.transform(to, column -> JsonValueCast.cast(column, to, mode));
    }

    /** An untyped path is read as a value of the other operand's kind. Text is only compared for equality, since '10' is below '9'. */
    private static ExpressionNode operand(String comparison, ExpressionNode node, DataType other) {
        DataType type = other.baseType();
        if (!isUntyped(node) || type == NOTHING) {
            return node;
        } else if (TypeTraits.isNumber(type)) {
            return node.cast(new NullableType(TypeTraits.isFloat(type) ? FLOAT64 : new DecimalType(76, 30)));
        } else if (TextCodecs.isString(type) && !comparison.matches("equals|notEquals")) {
            throw needsType(comparison);
        }
        return node.cast(type.canBeNullable() ? new NullableType(type) : type);
    }

    public static boolean isUntyped(ExpressionNode node) {
        return node.origin().orElse(null) instanceof Untyped;
    }

    private static ShardgateException needsType(String function) {
        return ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception(
                "The function " + function
                        + " needs to know the type of the JSON path. Cast it, as in j.a::String or j.a::Int64, or declare it in the column's type");
    }
}
