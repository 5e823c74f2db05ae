package io.shardgate.sql.ast;

import io.shardgate.sql.ast.Expression.Call;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** The infix operators, and the functions that they stand for. */
public final class InfixOperators {
    static final int NOT = 3;
    static final int COMPARISON = 4;
    static final int TIGHTEST = 7;

    /** An operator with a higher precedence binds more tightly. */
    record Operator(String symbol, String function, int precedence) {}

    /** If several operators stand for one function, the printer uses the first. */
    private static final List<Operator> ALL = List.of(
            new Operator("OR", "or", 1),
            new Operator("AND", "and", 2),
            new Operator("=", "equals", COMPARISON),
            new Operator("==", "equals", COMPARISON),
            new Operator("!=", "notEquals", COMPARISON),
            new Operator("<>", "notEquals", COMPARISON),
            new Operator("<", "less", COMPARISON),
            new Operator("<=", "lessOrEquals", COMPARISON),
            new Operator(">", "greater", COMPARISON),
            new Operator(">=", "greaterOrEquals", COMPARISON),
            new Operator("LIKE", "like", COMPARISON),
            new Operator("NOT LIKE", "notLike", COMPARISON),
            new Operator("ILIKE", "ilike", COMPARISON),
            new Operator("NOT ILIKE", "notILike", COMPARISON),
            new Operator("+", "plus", 5),
            new Operator("-", "minus", 5),
            new Operator("*", "multiply", 6),
            new Operator("/", "divide", 6),
            new Operator("%", "modulo", 6));

    private InfixOperators() {}

    /** Returns the name of the function for an operator, which must be given in lower case. */
    public static String function(String symbol) {
        return switch (symbol) {
            case "div" -> "intDiv";
            case "mod" -> "modulo";
            case "regexp" -> "match";
            default ->
                first(operator -> operator.symbol().equals(symbol))
                        .orElseThrow()
                        .function();
        };
    }

    static Optional<Operator> of(Call call) {
        int operands = call.arguments().size();
        return first(operator -> operator.function().equals(call.function()))
                .filter(operator -> operands == 2 || (operands > 2 && operator.precedence() < NOT));
    }

    private static Optional<Operator> first(Predicate<Operator> test) {
        return ALL.stream().filter(test).findFirst();
    }
}
