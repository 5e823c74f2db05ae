package io.shardgate.query.aggregate;

import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.type.DataType;
import io.shardgate.type.SimpleType;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;

/** The aggregate functions that DuckDB can compute, each with its number of arguments and its SQL. */
enum DuckDbAggregate {
    COUNT("count", 0, 1),
    SUM("sum", 1, 1),
    AVG("avg", 1, 1),
    MIN("min", 1, 1),
    MAX("max", 1, 1),
    ANY("any", 1, 1),
    ANY_LAST("anyLast", 1, 1),
    ARG_MIN("argMin", 2, 2),
    ARG_MAX("argMax", 2, 2),
    GROUP_ARRAY("groupArray", 1, 1),
    GROUP_BIT_OR("groupBitOr", 1, 1),
    GROUP_BIT_XOR("groupBitXor", 1, 1),
    QUANTILE("quantile", 1, 1),
    QUANTILE_EXACT("quantileExact", 1, 1),
    VAR_POP("varPop", 1, 1),
    VAR_SAMP("varSamp", 1, 1),
    STDDEV_POP("stddevPop", 1, 1),
    STDDEV_SAMP("stddevSamp", 1, 1);

    private static final String LOW_64_BITS = " & 18446744073709551615";
    private static final String SIGN_BIT = "9223372036854775808";

    private final String functionName;
    private final int minArguments;
    private final int maxArguments;

    DuckDbAggregate(String functionName, int minArguments, int maxArguments) {
        this.functionName = functionName;
        this.minArguments = minArguments;
        this.maxArguments = maxArguments;
    }

    String functionName() {
        return functionName;
    }

    boolean hasLevel() {
        return this == QUANTILE || this == QUANTILE_EXACT;
    }

    /** Returns whether the result is the value of one of the rows, as for min, any and argMax. */
    boolean keepsOneValue() {
        return switch (this) {
            case MIN, MAX, ANY, ANY_LAST, ARG_MIN, ARG_MAX -> true;
            default -> false;
        };
    }

    boolean takes(int arguments) {
        return arguments >= minArguments && arguments <= maxArguments;
    }

    /**
     * Returns DuckDB SQL that gives the same result as ClickHouse, even when there are no rows.
     *
     * @param call builds a call from a DuckDB function's name and arguments, adding DISTINCT, the order and the filter
     */
    String sql(
            List<String> arguments, List<DataType> types, DataType result, double level, BinaryOperator<String> call) {
        String first = arguments.isEmpty() ? "*" : arguments.get(0);
        UnaryOperator<String> statistic =
                function -> orNan(call.apply(function, first + "::DOUBLE"), call.apply("count", first), result);
        return DuckDbTypes.orDefault(
                switch (this) {
                    case COUNT ->
                        call.apply("count", arguments.size() > 1 ? "row(" + String.join(", ", arguments) + ")" : first)
                                + "::UBIGINT";
                    case SUM -> wrapped(call.apply("sum", first), result.baseType());
                    case MIN, ARG_MIN -> extreme("min", arguments, types, call);
                    case MAX, ARG_MAX -> extreme("max", arguments, types, call);
                    case ANY -> call.apply("first", first);
                    case ANY_LAST -> call.apply("last", first);
                    case GROUP_ARRAY -> call.apply("list", first);
                    case AVG -> statistic.apply("avg");
                    case GROUP_BIT_OR -> call.apply("bit_or", first);
                    case GROUP_BIT_XOR -> call.apply("bit_xor", first);
                    case QUANTILE, QUANTILE_EXACT -> quantile(first, result, level, call);
                    case VAR_POP -> statistic.apply("var_pop");
                    case VAR_SAMP -> statistic.apply("var_samp");
                    case STDDEV_POP -> statistic.apply("stddev_pop");
                    case STDDEV_SAMP -> statistic.apply("stddev_samp");
                },
                result);
    }

    /** Returns the SQL of a quantile. It ignores NaNs, which have no place in the order. */
    private String quantile(String argument, DataType result, double level, BinaryOperator<String> call) {
        boolean floats = QueryTypes.isFloat(result);
        String values = floats ? "nullif(" + argument + "::DOUBLE, 'nan'::DOUBLE)" : argument;
        String quantile = this == QUANTILE
                ? call.apply("quantile_cont", values + ", " + level + "::DOUBLE")
                : "list_sort(%1$s)[least(floor(%2$s::DOUBLE * %3$s)::BIGINT + 1, %3$s)]"
                        .formatted(call.apply("list", values), level, call.apply("count", values));
        if (floats) {
            return orNan(quantile, call.apply("count", argument), result);
        }
        return this == QUANTILE && QueryTypes.isTemporal(result) ? "trunc(" + quantile + ")::BIGINT" : quantile;
    }

    /**
     * Replaces the NULL that DuckDB gives for too few rows with NaN. A Nullable result stays NULL if there are no rows
     * at all.
     */
    private static String orNan(String value, String rows, DataType result) {
        String nan = "'nan'::DOUBLE";
        return "coalesce(" + value + ", "
                + (result.isNullable() ? "CASE WHEN " + rows + " > 0 THEN " + nan + " END" : nan) + ")";
    }

    /**
     * Wraps DuckDB's 128-bit sum around at 64 bits, as ClickHouse does. Checksums such as {@code sum(cityHash64(id))}
     * rely on this.
     */
    private static String wrapped(String sum, DataType type) {
        if (type == SimpleType.UINT64) {
            return "(" + sum + LOW_64_BITS + ")::UBIGINT";
        }
        return type == SimpleType.INT64
                ? "(((" + sum + " + " + SIGN_BIT + ")" + LOW_64_BITS + ") - " + SIGN_BIT + ")::BIGINT"
                : sum;
    }

    /**
     * Returns SQL for the first argument in the row where the last argument is least or greatest. A NaN is chosen only
     * if the group has no number.
     */
    private static String extreme(
            String end, List<String> arguments, List<DataType> types, BinaryOperator<String> call) {
        String value = arguments.get(0);
        DataType keyType = types.get(types.size() - 1);
        String key = DuckDbTypes.sortKey(arguments.get(arguments.size() - 1), keyType);
        if (end.equals("max") && QueryTypes.isFloat(keyType)) {
            return call.apply("arg_min", value + ", -" + key);
        }
        return key.equals(value) ? call.apply(end, value) : call.apply("arg_" + end, value + ", " + key);
    }
}
