package io.shardgate.query.aggregate;

import io.shardgate.column.LongColumn;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import io.shardgate.type.WideIntegerType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A call of a {@link DuckDbAggregate}, with its {@code -Distinct} and {@code -If} combinators taken apart. DuckDB has
 * no other combinators, and no states.
 *
 * @param level a quantile's parameter
 * @param condition the last argument of an {@code -If} call
 */
record DuckDbAggregateCall(
        DuckDbAggregate function,
        double level,
        boolean distinct,
        List<Expression> arguments,
        @Nullable Expression condition) {

    private static final double MEDIAN = 0.5;
    private static final Pattern SUFFIXES = Pattern.compile("(\\w+?)(Distinct)?(If)?(Distinct)?(?:\\((.*)\\))?");
    private static final Map<String, DuckDbAggregate> FUNCTIONS = new HashMap<>();

    /**
     * Functions that are another function with {@code -Distinct}. Those that ClickHouse approximates are exact here.
     */
    private static final Map<String, DuckDbAggregate> OVER_DISTINCT = Map.of(
            "uniq", DuckDbAggregate.COUNT,
            "uniqExact", DuckDbAggregate.COUNT,
            "uniqCombined", DuckDbAggregate.COUNT,
            "uniqCombined64", DuckDbAggregate.COUNT,
            "uniqHLL12", DuckDbAggregate.COUNT,
            "groupUniqArray", DuckDbAggregate.GROUP_ARRAY);

    static {
        FUNCTIONS.putAll(OVER_DISTINCT);
        for (DuckDbAggregate function : DuckDbAggregate.values()) {
            FUNCTIONS.put(function.functionName(), function);
        }
    }

    static DuckDbAggregateCall of(DuckDbAggregate function, Expression... arguments) {
        return new DuckDbAggregateCall(function, MEDIAN, false, List.of(arguments), null);
    }

    /** Takes a call apart, or returns nothing if DuckDB has no such function for its arguments and parameters. */
    static Optional<DuckDbAggregateCall> parse(AggregateCall call) {
        Matcher name = SUFFIXES.matcher(call.function());
        DuckDbAggregate function = name.matches() ? FUNCTIONS.get(name.group(1)) : null;
        if (function == null || (name.group(5) != null && !function.hasLevel())) {
            return Optional.empty();
        }
        boolean distinct = name.group(2) != null || name.group(4) != null || OVER_DISTINCT.containsKey(name.group(1));
        boolean conditional = name.group(3) != null;
        int count = call.inputs().size() - (conditional ? 1 : 0);
        boolean countsTuples = distinct && function == DuckDbAggregate.COUNT;
        if (countsTuples ? count < 1 : !function.takes(count)) {
            return Optional.empty();
        }
        List<Expression> arguments = call.inputs().subList(0, count);
        // DISTINCT is dropped where one value is kept. It cannot change the result, and for argMin and argMax DuckDB
        // would apply it to the wrong argument.
        return Optional.of(new DuckDbAggregateCall(
                function,
                name.group(5) == null ? MEDIAN : AggregateFunctions.quantileLevel(name.group(5)),
                distinct && !function.keepsOneValue(),
                arguments,
                conditional ? call.inputs().get(count) : null));
    }

    /** Puts the call together again, in its canonical spelling. */
    AggregateCall call() {
        String suffixes = (distinct ? "Distinct" : "") + (condition == null ? "" : "If");
        String parameter = function.hasLevel() ? "(" + level + ")" : "";
        return new AggregateCall(
                function.functionName() + suffixes + parameter,
                Stream.concat(arguments.stream(), Stream.ofNullable(condition)).toList());
    }

    DuckDbAggregateCall as(DuckDbAggregate other) {
        return new DuckDbAggregateCall(other, level, distinct, arguments, condition);
    }

    DuckDbAggregateCall over(List<Expression> others) {
        return new DuckDbAggregateCall(function, level, distinct, others, condition);
    }

    DuckDbAggregateCall where(@Nullable Expression other) {
        return new DuckDbAggregateCall(function, level, distinct, arguments, other);
    }

    /** Returns whether the result depends on the order of the rows. */
    boolean dependsOnOrder() {
        return !distinct
                && (function == DuckDbAggregate.GROUP_ARRAY
                        || function == DuckDbAggregate.ANY
                        || function == DuckDbAggregate.ANY_LAST);
    }

    /**
     * Returns whether DuckDB gives the right result for these types. It can tell any two values apart, but has no
     * arithmetic for wide integers or for decimals of more than 38 digits.
     */
    boolean supportsTypesOf(PlanStep input) {
        return function == DuckDbAggregate.COUNT
                || arguments.stream()
                        .map(input::typeOf)
                        .flatMap(DataType::leaves)
                        .noneMatch(DuckDbAggregateCall::isOpaque);
    }

    /** Returns whether the state stays small however many rows there are, so that Java can hold many groups. */
    boolean hasSmallState(PlanStep input) {
        boolean isTotal = function == DuckDbAggregate.COUNT
                // A sum of wider decimals is left to DuckDB, which reports an overflow.
                || (function == DuckDbAggregate.SUM
                        && input.typeOf(arguments.get(0)).baseType().newColumn() instanceof LongColumn);
        return !distinct && (isTotal || function.keepsOneValue());
    }

    private static boolean isOpaque(DataType type) {
        return type instanceof WideIntegerType
                || type instanceof AggregateFunctionType
                || (type instanceof DecimalType decimal && decimal.width() > 2 * Long.BYTES);
    }

    /**
     * Returns the call as DuckDB SQL. Its inputs must be plain columns of {@code input}. As in ClickHouse, a row with a
     * NULL argument is ignored.
     */
    String sql(PlanStep input) {
        Function<Expression, String> column = name -> DuckDbSql.column(input.position(((Identifier) name).name()));
        List<String> columns = arguments.stream().map(column).toList();
        List<DataType> types = arguments.stream().map(input::typeOf).toList();
        StringJoiner filter = new StringJoiner(" AND ", " FILTER (WHERE ", ")").setEmptyValue("");
        for (int i = 0; i < columns.size(); i++) {
            if (types.get(i).isNullable()) {
                filter.add(columns.get(i) + " IS NOT NULL");
            }
        }
        if (condition != null) {
            filter.add(column.apply(condition) + " <> 0");
        }
        return function.sql(
                columns,
                types,
                call().resolve(input).resultType(),
                level,
                (name, values) -> "(" + name + (distinct ? "(DISTINCT " : "(") + values
                        + (dependsOnOrder() ? DuckDbSql.IN_ORDER : "") + ")" + filter + ")");
    }
}
