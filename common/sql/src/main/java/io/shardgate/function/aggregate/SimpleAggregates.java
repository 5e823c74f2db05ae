package io.shardgate.function.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The rules of {@code SimpleAggregateFunction(f, T)}. Its values are plain values of {@code T}. That works for the
 * functions that give the same result when they are applied again to their own results.
 */
public final class SimpleAggregates {
    private static final Pattern SIMPLE_STATE = Pattern.compile("(\\w+)SimpleState(?:If|Array|Distinct)*(\\(.*\\))?");
    private static final List<String> ALLOWED = List.of(
            "any",
            "any_respect_nulls",
            "anyLast",
            "anyLast_respect_nulls",
            "min",
            "max",
            "sum",
            "sumWithOverflow",
            "groupBitAnd",
            "groupBitOr",
            "groupBitXor",
            "sumMap",
            "minMap",
            "maxMap",
            "sumMappedArrays",
            "minMappedArrays",
            "maxMappedArrays",
            "groupArrayArray",
            "groupArrayLastArray",
            "groupUniqArrayArray",
            "groupUniqArrayArrayMap");

    private SimpleAggregates() {}

    /** Resolves the function of a column, and refuses one that does not give the column's own type. */
    public static AggregateFunction resolve(String function, DataType type) {
        AggregateFunction resolved = AggregateFunctions.resolve(function, List.of(type));
        checkAllowed(AggregateSignature.of(AggregateFunctions.canonical(function), List.of())
                .name());
        if (!ArgumentTypes.storedAs(resolved.resultType()).equals(ArgumentTypes.storedAs(type))) {
            throw ErrorCode.BAD_ARGUMENTS.exception(function + " of " + type + " gives " + resolved.resultType()
                    + ", so SimpleAggregateFunction(" + function + ", …) must have that type");
        }
        return resolved;
    }

    /** For a call such as {@code sumSimpleState}, the function that a column of its results has. Otherwise it is empty. */
    public static String declaredBy(String call) {
        Matcher name = SIMPLE_STATE.matcher(AggregateFunctions.canonical(call));
        return name.matches() ? name.replaceFirst("$1$2") : "";
    }

    static void checkAllowed(String name) {
        if (!ALLOWED.contains(name)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    name + " cannot be a SimpleAggregateFunction. Use AggregateFunction, or one of "
                            + String.join(", ", ALLOWED));
        }
    }
}
