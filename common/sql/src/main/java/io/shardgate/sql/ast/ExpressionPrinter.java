package io.shardgate.sql.ast;

import io.shardgate.sql.ast.Expression.Aliased;
import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.BoolLiteral;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Cast;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.Lambda;
import io.shardgate.sql.ast.Expression.LambdaParameter;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.ast.Expression.Subquery;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Prints expressions, with operators where the grammar has them and parentheses only where they are needed. */
final class ExpressionPrinter {
    private ExpressionPrinter() {}

    static String item(Expression expression) {
        return expression instanceof Aliased aliased
                ? operand(aliased.value(), 0) + " AS " + SqlPrinter.quoteIdentifier(aliased.alias())
                : operand(expression, 0);
    }

    /** Prints the expression, in parentheses if its operator has a lower precedence than the given one. */
    static String operand(Expression expression, int precedence) {
        if (expression instanceof Call call) {
            Printed printed = call(call);
            return printed.precedence() < precedence ? "(" + printed.text() + ")" : printed.text();
        }
        if (expression instanceof NumberLiteral number) {
            return number.text();
        }
        if (expression instanceof StringLiteral string) {
            return SqlPrinter.quoteString(string.value());
        }
        if (expression instanceof BoolLiteral bool) {
            return String.valueOf(bool.value());
        }
        if (expression instanceof Identifier identifier) {
            return identifier(identifier.parts());
        }
        if (expression instanceof LambdaParameter parameter) {
            return SqlPrinter.quoteIdentifier(parameter.name());
        }
        if (expression instanceof Lambda written) {
            Lambda lambda = LambdaParameters.withoutHiddenColumns(written);
            String parameters = SqlPrinter.list(lambda.parameters(), SqlPrinter::quoteIdentifier);
            return (lambda.parameters().size() == 1 ? parameters : "(" + parameters + ")") + " -> "
                    + operand(lambda.body(), 0);
        }
        if (expression instanceof Cast cast) {
            return "CAST(" + operand(cast.value(), 0) + ", "
                    + SqlPrinter.quoteString(cast.type().toString()) + ")";
        }
        if (expression instanceof Asterisk asterisk) {
            return (asterisk.qualifier().isEmpty() ? "*" : SqlPrinter.quoteIdentifier(asterisk.qualifier()) + ".*")
                    + (asterisk.except().isEmpty()
                            ? ""
                            : " EXCEPT (" + SqlPrinter.list(asterisk.except(), SqlPrinter::quoteIdentifier) + ")")
                    + (asterisk.replace().isEmpty()
                            ? ""
                            : " REPLACE (" + SqlPrinter.list(asterisk.replace(), ExpressionPrinter::item) + ")");
        }
        if (expression instanceof Subquery subquery) {
            return "(" + SqlPrinter.print(subquery.select()) + ")";
        }
        return expression instanceof Aliased ? "(" + item(expression) + ")" : "NULL";
    }

    static String function(Call call) {
        return call.function() + "(" + items(call) + ")";
    }

    private static String identifier(List<String> parts) {
        StringBuilder text = new StringBuilder(SqlPrinter.quoteIdentifier(parts.get(0)));
        for (String part : parts.subList(1, parts.size())) {
            int prefix = part.length() > 1 && (part.startsWith(":") || part.startsWith("^")) ? 1 : 0;
            text.append('.').append(part, 0, prefix).append(SqlPrinter.quoteIdentifier(part.substring(prefix)));
        }
        return text.toString();
    }

    private record Printed(String text, int precedence) {}

    private static Printed call(Call call) {
        List<Expression> arguments = call.arguments();
        if (!arguments.isEmpty() && arguments.get(0) instanceof Lambda) {
            return new Printed(function(call), InfixOperators.TIGHTEST);
        }
        Optional<RowNumber> window = RowNumber.of(call);
        if (window.isPresent()) {
            return new Printed(window.get().print(ExpressionPrinter::item), InfixOperators.TIGHTEST);
        }
        Optional<InfixOperators.Operator> operator = InfixOperators.of(call);
        if (operator.isPresent()) {
            return infix(operator.get(), arguments);
        }
        if (call.function().equals("not") && arguments.size() == 1) {
            return new Printed("NOT " + operand(arguments.get(0), InfixOperators.TIGHTEST), InfixOperators.NOT);
        }
        Optional<String> set = set(call);
        if (set.isPresent()) {
            String keyword = call.function().equals("in") ? " IN " : " NOT IN ";
            return new Printed(
                    operand(arguments.get(0), InfixOperators.COMPARISON + 1) + keyword + set.get(),
                    InfixOperators.COMPARISON);
        }
        if (call.function().equals("array")) {
            return new Printed("[" + items(call) + "]", InfixOperators.TIGHTEST);
        }
        boolean bracketed = call.function().equals("tuple") && arguments.size() > 1;
        return new Printed(bracketed ? "(" + items(call) + ")" : function(call), InfixOperators.TIGHTEST);
    }

    /**
     * Only an arithmetic operator drops the parentheses around a left operand of its own precedence. Without them,
     * {@code (a AND b) AND c} would be parsed back as one call with three arguments.
     */
    private static Printed infix(InfixOperators.Operator operator, List<Expression> operands) {
        int precedence = operator.precedence();
        StringJoiner text = new StringJoiner(" " + operator.symbol() + " ");
        for (int i = 0; i < operands.size(); i++) {
            text.add(operand(
                    operands.get(i), i == 0 && precedence > InfixOperators.COMPARISON ? precedence : precedence + 1));
        }
        return new Printed(text.toString(), precedence);
    }

    /** Prints the right side of IN, if the call can be written with that operator. */
    private static Optional<String> set(Call call) {
        if (!(call.function().equals("in") || call.function().equals("notIn"))
                || call.arguments().size() != 2) {
            return Optional.empty();
        }
        Expression set = call.arguments().get(1);
        if (set instanceof Call tuple && tuple.function().equals("tuple")) {
            boolean scalarSubquery =
                    tuple.arguments().size() == 1 && tuple.arguments().get(0) instanceof Subquery;
            return Optional.of(scalarSubquery ? function(tuple) : "(" + items(tuple) + ")");
        }
        return set instanceof Subquery ? Optional.of(item(set)) : Optional.empty();
    }

    private static String items(Call call) {
        return SqlPrinter.list(call.arguments(), ExpressionPrinter::item);
    }
}
