package io.shardgate.query.expression;

import static java.util.stream.Collectors.joining;

import io.shardgate.column.BytesColumn;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.text.codec.TextCodecs;
import java.time.Instant;
import java.util.List;

/** Derives the name that ClickHouse gives to a result column without an alias, such as {@code plus(a, 1)}. */
public final class ResultColumnNames {
    private static final int LONGEST_ABBREVIATION = 100;

    private ResultColumnNames() {}

    public static String of(Expression expression) {
        if (expression instanceof Aliased aliased) {
            return aliased.alias();
        }
        if (expression instanceof Identifier identifier) {
            return identifier.name();
        }
        if (expression instanceof LambdaParameter parameter) {
            return parameter.name();
        }
        if (expression instanceof Lambda lambda) {
            return "lambda(tuple(" + String.join(", ", lambda.parameters()) + "), " + of(lambda.body()) + ")";
        }
        if (expression instanceof Cast cast) {
            return "CAST(" + of(cast.value()) + ", "
                    + SqlPrinter.quoteString(cast.type().toString()) + ")";
        }
        if (expression instanceof Call call) {
            return RowNumber.of(call)
                    .map(window -> window.print(ResultColumnNames::of))
                    .orElseGet(() -> ofCall(call));
        }
        if (expression instanceof NumberLiteral number && !number.text().matches("-?(0|[1-9][0-9]{0,17})")) {
            return ofNumber(number);
        }
        return expression instanceof Subquery ? "_subquery" : SqlPrinter.print(expression);
    }

    /** Returns the name, cut to a length that suits an error message. */
    public static String abbreviated(Expression expression) {
        String name = of(expression);
        return name.length() <= LONGEST_ABBREVIATION ? name : name.substring(0, LONGEST_ABBREVIATION) + "…";
    }

    private static String ofCall(Call call) {
        String arguments = call.arguments().stream().map(ResultColumnNames::of).collect(joining(", "));
        return switch (call.function()) {
            case "array" -> "[" + arguments + "]";
            case "tuple" -> call.arguments().size() == 1 ? arguments : "(" + arguments + ")";
            default -> call.function() + "(" + arguments + ")";
        };
    }

    private static String ofNumber(NumberLiteral number) {
        CompiledExpression constant = CompiledExpression.compile(number, List.of());
        BytesColumn printed = new BytesColumn(0);
        TextCodecs.printer(constant.type()).print(ExpressionTrees.value(constant, Instant.EPOCH), 0, printed);
        String text = printed.getString(0);
        return QueryTypes.isFloat(constant.type()) && text.matches("-?[0-9]+") ? text + "." : text;
    }
}
