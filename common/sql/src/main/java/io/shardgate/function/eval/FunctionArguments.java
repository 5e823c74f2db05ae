package io.shardgate.function.eval;

import static io.shardgate.type.SimpleType.INT32;
import static io.shardgate.type.SimpleType.STRING;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ZonedTimeReader;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.TimeZoneNames;
import io.shardgate.text.codec.TextCodecs;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.EnumType;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The compiled arguments of one function call. Its accessors check an argument's type, and throw ClickHouse's error
 * with the function's name if the type is wrong.
 *
 * @param all the arguments after the lambda, if the call starts with one
 */
public record FunctionArguments(
        Call call, List<ExpressionNode> all, DependencyCollector collector, LambdaFunction.@Nullable Unbound lambda) {
    public FunctionArguments withNodes(List<ExpressionNode> others) {
        return new FunctionArguments(call, others, collector, lambda);
    }

    public int size() {
        return all.size();
    }

    public ExpressionNode get(int index) {
        return all.get(index);
    }

    public DataType type(int index) {
        return all.get(index).type();
    }

    public ExpressionNode require(int index, Predicate<DataType> test, String expected) {
        if (!test.test(type(index))) {
            throw illegalType(index, expected);
        }
        return get(index);
    }

    /** Accepts any type that is stored as an integer, such as a date or an enum, and returns it as that integer. */
    public ExpressionNode integer(int index) {
        return asInteger(require(index, TypeTraits::isIntegral, "an integer"));
    }

    public ExpressionNode number(int index) {
        return asInteger(require(index, TypeTraits::isNumber, "a number"));
    }

    public ExpressionNode string(int index) {
        return require(index, TextCodecs::isString, "a string");
    }

    /** Accepts a string, or an enum, which is converted to its name. */
    public ExpressionNode text(int index) {
        return type(index) instanceof EnumType ? get(index).cast(STRING) : string(index);
    }

    public ExpressionNode temporal(int index) {
        return require(index, TypeTraits::isTemporal, "a date or a time");
    }

    /**
     * Returns a reader for the date or time argument at {@code index}. It uses the zone that the argument at
     * {@code zoneIndex} names, or the type's own zone if the call has no such argument.
     */
    public ZonedTimeReader timeReader(int index, int zoneIndex) {
        DataType type = temporal(index).type();
        return new ZonedTimeReader(type, zoneIndex < size() ? zone(zoneIndex) : TypeTraits.declaredZone(type));
    }

    public @Nullable ZoneId zone(int index) {
        return index < size() ? TimeZoneNames.named(constantString(index)) : null;
    }

    public String constantString(int index) {
        return ((BytesColumn) constant(index, string(index))).getString(0);
    }

    /** Returns the bytes of a constant string, which need not be UTF-8. */
    public byte[] constantBytes(int index) {
        BytesColumn value = (BytesColumn) constant(index, string(index));
        return Arrays.copyOf(value.bytes(), value.end(0));
    }

    public ExpressionNode strings(int index) {
        return require(
                index,
                type -> type instanceof ArrayType array
                        && TextCodecs.isString(array.element().withoutLowCardinality()),
                "an array of strings");
    }

    public List<byte[]> constantStrings(int index) {
        BytesColumn values = (BytesColumn) ((ListColumn) constant(index, strings(index))).child(0);
        return IntStream.range(0, values.size())
                .mapToObj(i -> Arrays.copyOfRange(values.bytes(), values.start(i), values.end(i)))
                .toList();
    }

    /** Returns the value of a constant integer argument, or {@code absent} if the call leaves the argument out. */
    public int constantInt(int index, int absent) {
        return index < size()
                ? (int) ((LongColumn) constant(index, integer(index).castExactly(INT32))).get(0)
                : absent;
    }

    public ShardgateException illegalType(int index, String expected) {
        return ErrorCode.ILLEGAL_TYPE_OF_ARGUMENT.exception("Argument " + (index + (lambda == null ? 1 : 2)) + " of "
                + call.function() + " must be " + expected + ", not " + type(index));
    }

    public ShardgateException badArguments(String problem) {
        return ErrorCode.BAD_ARGUMENTS.exception("Function " + call.function() + " " + problem);
    }

    public ShardgateException wrongCount(String expected) {
        return ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception("Function " + call.function() + " takes " + expected
                + " arguments" + (lambda == null ? "" : " after its lambda") + ", not " + size());
    }

    private Column constant(int index, ExpressionNode node) {
        if (!node.isConstant()) {
            throw ErrorCode.ILLEGAL_COLUMN.exception(
                    "Argument " + (index + 1) + " of " + call.function() + " must be a constant");
        }
        return node.value();
    }

    /** Gives a Bool, a date, an address or an enum the integer type that stores it. Other nodes are unchanged. */
    private static ExpressionNode asInteger(ExpressionNode node) {
        DataType type = node.type();
        return TypeTraits.isIntegral(type)
                ? node.reinterpretAs(NumericValues.integer(NumericValues.width(type), type, type))
                : node;
    }
}
