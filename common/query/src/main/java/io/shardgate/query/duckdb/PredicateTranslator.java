package io.shardgate.query.duckdb;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.QueryTypes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.type.Field;
import io.shardgate.type.JsonType;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * Translates conditions to DuckDB SQL, so that the rows they reject never leave DuckDB. It translates only what DuckDB
 * decides exactly as Shardgate's own functions do: comparisons of a column with constants or with a column of a like
 * type, NULL tests, and logic over those.
 */
public record PredicateTranslator(List<Field> fields) {
    private static final int MAX_LIST = 1000;

    public Optional<String> translate(Expression condition) {
        return condition instanceof Call call ? translate(call.function(), call.arguments()) : Optional.empty();
    }

    private Optional<String> translate(String function, List<Expression> arguments) {
        return switch (function) {
            case "and" -> joined(arguments, this::translate, " AND ");
            case "or" -> joined(arguments, this::translate, " OR ");
            case "not" -> translate(arguments.get(0)).map(sql -> "(NOT " + sql + ")");
            case "isNull" -> field(arguments.get(0)).map(field -> "(" + column(field) + " IS NULL)");
            case "isNotNull" -> field(arguments.get(0)).map(field -> "(" + column(field) + " IS NOT NULL)");
            case "equals" -> comparison(arguments, "=");
            case "notEquals" -> comparison(arguments, "<>");
            case "less" -> comparison(arguments, "<");
            case "lessOrEquals" -> comparison(arguments, "<=");
            case "greater" -> comparison(arguments, ">");
            case "greaterOrEquals" -> comparison(arguments, ">=");
            case "in" -> membership(arguments, "IN");
            case "notIn" -> membership(arguments, "NOT IN");
            default -> Optional.empty();
        };
    }

    private Optional<String> comparison(List<Expression> sides, String operator) {
        boolean ordered = !operator.equals("=") && !operator.equals("<>");
        return field(sides.get(0))
                .or(() -> field(sides.get(1)))
                .filter(field -> !ordered || DuckDbTypes.supportsRanges(field.type()))
                .flatMap(field -> joined(sides, side -> operand(side, field), " " + operator + " "));
    }

    private Optional<String> membership(List<Expression> sides, String operator) {
        List<Expression> list = ExpressionTrees.flatten("tuple", sides.get(1));
        return field(sides.get(0))
                .filter(field -> !list.isEmpty() && list.size() <= MAX_LIST)
                .flatMap(field -> joined(list, element -> literal(element, field), ", ")
                        .map(elements -> "(" + column(field) + " " + operator + " " + elements + ")"));
    }

    private Optional<String> operand(Expression side, Field compared) {
        return side instanceof Identifier
                ? field(side)
                        .filter(field -> QueryTypes.areComparableInDuckDb(field.type(), compared.type()))
                        .map(this::column)
                : literal(side, compared);
    }

    /** Returns a constant as a literal of the field's type, or nothing if the conversion would change its value. */
    private static Optional<String> literal(Expression expression, Field field) {
        if (!ExpressionTrees.isConstant(expression)) {
            return Optional.empty();
        }
        Field plain = new Field(field.name(), field.type().baseType());
        try {
            CompiledExpression constant = CompiledExpression.compile(expression, List.of());
            Column value = ExpressionTrees.value(constant.castExactly(plain.type()), Instant.EPOCH);
            CompiledExpression equality = CompiledExpression.compile(
                    Call.of("equals", Identifier.of(plain.name()), expression), List.of(plain));
            Column equal = equality.evaluate(
                    new Block(List.of(plain), List.of(value), 1), EvaluationContext.random(Instant.EPOCH, 1));
            return equal instanceof LongColumn flag && flag.get(0) != 0 && !constant.usesClock()
                    ? Optional.of(DuckDbTypes.literal(value, plain.type()))
                    : Optional.empty();
        } catch (ShardgateException doesNotFit) {
            return Optional.empty();
        }
    }

    /**
     * Returns the field that the expression names. Floats are left out, since DuckDB compares NaN differently, and so
     * are the types whose comparison is more than that of one number or string.
     */
    private Optional<Field> field(Expression expression) {
        return Optional.of(expression)
                .filter(Identifier.class::isInstance)
                .flatMap(name -> fields.stream()
                        .filter(field -> field.name().equals(((Identifier) name).name()))
                        .findFirst())
                .filter(field -> !QueryTypes.isFloat(field.type())
                        && field.type().canBeNullable()
                        && !(field.type().baseType() instanceof JsonType));
    }

    private String column(Field field) {
        return DuckDbSql.column(fields.indexOf(field));
    }

    private static Optional<String> joined(
            List<Expression> parts, Function<Expression, Optional<String>> translation, String separator) {
        StringJoiner joined = new StringJoiner(separator, "(", ")");
        for (Expression part : parts) {
            Optional<String> sql = translation.apply(part);
            if (sql.isEmpty()) {
                return sql;
            }
            joined.add(sql.get());
        }
        return Optional.of(joined.toString());
    }
}
