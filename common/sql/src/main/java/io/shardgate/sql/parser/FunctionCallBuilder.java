package io.shardgate.sql.parser;

import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Asterisk;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import io.shardgate.sql.ast.Expression.NumberLiteral;
import io.shardgate.sql.ast.Expression.StringLiteral;
import io.shardgate.sql.grammar.ClickHouseParser.ArgumentsContext;
import io.shardgate.sql.grammar.ClickHouseParser.CallContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.StringJoiner;
import java.util.regex.Pattern;

/** Turns the parse tree of a function call into a {@link Call}, with DISTINCT and any parameters in its name. */
final class FunctionCallBuilder {
    /** These functions take a unit without quotes as their first argument, as in {@code dateDiff(day, a, b)}. */
    private static final Pattern TAKE_BARE_UNIT = Pattern.compile("(?i)(date_?|timestamp)(add|sub|diff)");

    private final ExpressionBuilder expressions;

    FunctionCallBuilder(ExpressionBuilder expressions) {
        this.expressions = expressions;
    }

    Call build(CallContext call) {
        List<ArgumentsContext> lists = call.arguments();
        ArgumentsContext arguments = lists.get(lists.size() - 1);
        String name = call.functionName().getText() + (arguments.DISTINCT() == null ? "" : "Distinct");
        if (arguments.FROM() != null && name.equalsIgnoreCase("trim") && arguments.FOR() == null) {
            return trim(arguments);
        }
        if (arguments.TRIM_SIDE() != null) {
            throw FailFastParser.syntaxError(arguments.TRIM_SIDE().getSymbol(), "only trim takes this word");
        }
        if (arguments.FROM() != null && !name.equalsIgnoreCase("substring")) {
            throw UnsupportedSyntax.error("FROM among the arguments of " + name, "Separate them with commas");
        }
        List<Expression> values = new ArrayList<>(expressions.items(arguments.item()));
        if (arguments.lambda() != null) {
            values.add(0, expressions.lambda(arguments.lambda()));
        }
        if (arguments.asterisk != null && !name.matches("(?i)count(State)?")) {
            values.add(new Asterisk(""));
        }
        if (values.size() >= 3
                && values.get(0) instanceof Identifier unit
                && TAKE_BARE_UNIT.matcher(name).matches()) {
            values.set(0, new StringLiteral(unit.name()));
        }
        return new Call(lists.size() == 1 ? name : name + parameters(lists.get(0)), List.copyOf(values));
    }

    /** {@code trim(LEADING 'x' FROM s)} is {@code trimLeft(s, 'x')}. */
    private Call trim(ArgumentsContext arguments) {
        List<Expression> items = expressions.items(arguments.item());
        if (arguments.TRIM_SIDE() == null) {
            return Call.of("trimBoth", items.get(1), items.get(0));
        }
        String function = switch (arguments.TRIM_SIDE().getText().toLowerCase(Locale.ROOT)) {
            case "leading" -> "trimLeft";
            case "trailing" -> "trimRight";
            default -> "trimBoth";
        };
        return arguments.value() == null
                ? new Call(function, items)
                : Call.of(function, items.get(0), expressions.terminals().value(arguments.value()));
    }

    private String parameters(ArgumentsContext parameters) {
        if (parameters.lambda() != null || parameters.FROM() != null) {
            throw FailFastParser.syntaxError(parameters.getStart(), "an aggregate's parameters are constants");
        }
        StringJoiner text = new StringJoiner(", ", "(", ")");
        for (Expression parameter : expressions.items(parameters.item())) {
            if (!(parameter instanceof NumberLiteral number) || parameters.DISTINCT() != null) {
                throw UnsupportedSyntax.error(
                        "An aggregate's parameter that is not a number", "Write the number itself");
            }
            text.add(number.text());
        }
        return text.toString();
    }
}
