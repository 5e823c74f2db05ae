package io.shardgate.query.aggregate;

import io.shardgate.error.ErrorCode;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.query.expression.ResultColumnNames;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A parsed call of an aggregate function, with its {@code -Distinct} and {@code -If} combinators taken apart.
 *
 * @param level a quantile's parameter
 * @param condition the last argument of an {@code -If} call
 */
public record AggregateCall(
        AggregateFunction function,
        double level,
        boolean distinct,
        List<Expression> arguments,
        @Nullable Expression condition) {

    private static final double MEDIAN = 0.5;
    private static final Pattern SUFFIXES = Pattern.compile("(\\w+?)(Distinct)?(If)?(Distinct)?(?:\\((.*)\\))?");
    private static final Map<String, AggregateFunction> FUNCTIONS = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /**
     * Functions that are another function with {@code -Distinct}. Those that ClickHouse approximates are exact here.
     */
    private static final Map<String, AggregateFunction> OVER_DISTINCT = Map.of(
            "uniq", AggregateFunction.COUNT,
            "uniqExact", AggregateFunction.COUNT,
            "uniqCombined", AggregateFunction.COUNT,
            "uniqCombined64", AggregateFunction.COUNT,
            "uniqHLL12", AggregateFunction.COUNT,
            "groupUniqArray", AggregateFunction.GROUP_ARRAY);

    static {
        FUNCTIONS.putAll(OVER_DISTINCT);
        FUNCTIONS.put("any_value", AggregateFunction.ANY);
        FUNCTIONS.put("var_pop", AggregateFunction.VAR_POP);
        FUNCTIONS.put("var_samp", AggregateFunction.VAR_SAMP);
        FUNCTIONS.put("stddev_pop", AggregateFunction.STDDEV_POP);
        FUNCTIONS.put("stddev_samp", AggregateFunction.STDDEV_SAMP);
        FUNCTIONS.put("median", AggregateFunction.QUANTILE);
        FUNCTIONS.put("medianExact", AggregateFunction.QUANTILE_EXACT);
        for (AggregateFunction function : AggregateFunction.values()) {
            FUNCTIONS.put(function.functionName(), function);
        }
    }

    public static AggregateCall of(AggregateFunction function, Expression... arguments) {
        return new AggregateCall(function, MEDIAN, false, List.of(arguments), null);
    }

    public static boolean isCall(Expression expression) {
        return parse(expression).isPresent();
    }

    /** Refuses any aggregate call in the expressions. {@code place} names the clause for the error message. */
    public static void refuseIn(List<Expression> expressions, String place) {
        ExpressionTrees.nodes(expressions)
                .filter(AggregateCall::isCall)
                .findFirst()
                .ifPresent(call -> {
                    throw ErrorCode.ILLEGAL_AGGREGATION.exception(
                            "The aggregate " + ResultColumnNames.abbreviated(call) + " cannot be in " + place);
                });
    }

    /** Parses an expression, or returns nothing if it is not a call of an aggregate function. */
    public static Optional<AggregateCall> parse(Expression expression) {
        return expression instanceof Call call ? parseCall(call) : Optional.empty();
    }

    private static Optional<AggregateCall> parseCall(Call call) {
        Matcher name = SUFFIXES.matcher(call.function());
        AggregateFunction function = name.matches() ? FUNCTIONS.get(name.group(1)) : null;
        if (function == null) {
            return Optional.empty();
        }
        boolean distinct = name.group(2) != null
                || name.group(4) != null
                || OVER_DISTINCT.keySet().stream().anyMatch(name.group(1)::equalsIgnoreCase);
        boolean conditional = name.group(3) != null;
        int count = call.arguments().size() - (conditional ? 1 : 0);
        boolean countsTuples = distinct && function == AggregateFunction.COUNT;
        if (countsTuples ? count < 1 : !function.takes(count)) {
            throw ErrorCode.NUMBER_OF_ARGUMENTS_DOESNT_MATCH.exception(
                    call.function() + " cannot take " + call.arguments().size() + " arguments");
        }
        List<Expression> arguments = call.arguments().subList(0, count);
        // DISTINCT is dropped where one value is kept. It cannot change the result, and for argMin and argMax DuckDB
        // would apply it to the wrong argument.

        return Optional.of(new AggregateCall(
                function,
                level(function, name.group(5)),
                distinct && !function.keepsOneValue(),
                arguments,
                conditional ? call.arguments().get(count) : null));
    }

    private static double level(AggregateFunction function, @Nullable String parameter) {
        if (parameter == null) {
            return MEDIAN;
        }
        if (!function.hasLevel()) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "Parameters of " + function.functionName() + " are not supported");
        }
        double level = parameter.matches("[0-9.]+([eE][-+]?[0-9]+)?") ? Double.parseDouble(parameter) : Double.NaN;
        if (level >= 0 && level <= 1) {
            return level;
        }
        throw ErrorCode.ARGUMENT_OUT_OF_BOUND.exception(
                "A quantile's level is one number from 0 to 1, not " + parameter);
    }

    /** Returns the call as an expression in its canonical spelling. */
    Expression call() {
        String suffixes = (distinct ? "Distinct" : "") + (condition == null ? "" : "If");
        String parameter = function.hasLevel() ? "(" + level + ")" : "";
        return new Call(function.functionName() + suffixes + parameter, inputs());
    }

    /** Returns the arguments, followed by the condition if there is one. */
    List<Expression> inputs() {
        return Stream.concat(arguments.stream(), Stream.ofNullable(condition)).toList();
    }

    AggregateCall as(AggregateFunction other) {
        return new AggregateCall(other, level, distinct, arguments, condition);
    }

    AggregateCall over(List<Expression> others) {
        return new AggregateCall(function, level, distinct, others, condition);
    }

    AggregateCall where(@Nullable Expression other) {
        return new AggregateCall(function, level, distinct, arguments, other);
    }

    public AggregateCall mapInputs(UnaryOperator<Expression> change) {
        return new AggregateCall(
                function,
                level,
                distinct,
                arguments.stream().map(change).toList(),
                condition == null ? null : change.apply(condition));
    }

    /** Returns whether the result depends on the order of the rows. */
    boolean dependsOnOrder() {
        return !distinct
                && (function == AggregateFunction.GROUP_ARRAY
                        || function == AggregateFunction.ANY
                        || function == AggregateFunction.ANY_LAST);
    }

    DataType type(PlanStep input) {
        if (condition != null) {
            QueryTypes.checkCondition(input.typeOf(condition), function.functionName() + "If");
        }
        return function.resultType(arguments.stream().map(input::typeOf).toList());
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
                level,
                (name, values) -> "(" + name + (distinct ? "(DISTINCT " : "(") + values
                        + (dependsOnOrder() ? DuckDbSql.IN_ORDER : "") + ")" + filter + ")");
    }
}
