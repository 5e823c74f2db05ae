package io.shardgate.function.expression;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.function.scalar.hashing.HashFunctions;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.StringLiteral;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Rewrites a call before it is compiled. Shardgate has no Tuple or Interval type, so where a function takes a tuple or
 * an interval, this class replaces it with plain arguments.
 */
final class CallRewriter {
    private static final String INTERVAL = "toInterval";

    private CallRewriter() {}

    /** Whether the call makes a tuple or an interval, which is valid only as an argument of another call. */
    static boolean isArgumentOnly(Call call) {
        return TupleComparisons.isTuple(call) || interval(call).isPresent();
    }

    static Call rewrite(Call call) {
        List<Expression> arguments = call.arguments();
        String name = StandardFunctions.REGISTRY.canonicalName(call.function());
        if (HashFunctions.takesTuples(name)) {
            return new Call(
                    call.function(),
                    arguments.stream().flatMap(CallRewriter::flattened).toList());
        }
        if (isArgumentOnly(call)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    name.equals("tuple")
                            ? "A tuple is supported only in keys, comparisons, IN, hash functions and distinct counts"
                            : "An interval is supported only next to + or -, and in toStartOfInterval");
        }
        if (arguments.size() < 2) {
            return call;
        }
        Expression first = arguments.get(0);
        Expression second = arguments.get(1);
        if (arguments.size() == 2 && TupleComparisons.isTuple(first) && TupleComparisons.isTuple(second)) {
            return ofTuples(call, first, second);
        }
        Optional<Call> rewritten = switch (name) {
            case "in", "notIn" -> Optional.of(prefixed(name, first, members(second)));
            case "plus", "dateAdd" ->
                shifted("add", arguments, first, second).or(() -> shifted("add", arguments, second, first));
            case "minus", "dateSub" -> shifted("subtract", arguments, first, second);
            case "toStartOfInterval" -> interval(second).map(interval -> startOfInterval(call, interval));
            default -> Optional.empty();
        };
        return rewritten.orElse(call);
    }

    private static Call ofTuples(Call call, Expression left, Expression right) {
        return switch (call.function()) {
            case "equals" -> TupleComparisons.equal(left, right);
            case "notEquals" -> Call.of("not", TupleComparisons.equal(left, right));
            case "less", "lessOrEquals" -> rewrite(TupleComparisons.ordered(call.function(), "less", left, right));
            case "greater", "greaterOrEquals" ->
                rewrite(TupleComparisons.ordered(call.function(), "greater", left, right));
            case "in" -> TupleComparisons.in(left, right);
            case "notIn" -> Call.of("not", TupleComparisons.in(left, right));
            default -> call;
        };
    }

    private record Interval(String unit, Expression amount) {}

    private static Optional<Interval> interval(Expression expression) {
        return expression instanceof Call call
                        && call.function().startsWith(INTERVAL)
                        && call.arguments().size() == 1
                ? Optional.of(new Interval(
                        call.function().substring(INTERVAL.length()),
                        call.arguments().get(0)))
                : Optional.empty();
    }

    private static Optional<Call> shifted(String verb, List<Expression> arguments, Expression time, Expression by) {
        return interval(by)
                .filter(interval -> arguments.size() == 2)
                .map(interval -> Call.of(verb + interval.unit() + "s", time, interval.amount()));
    }

    /** The new call's arguments are the time, the amount, the unit's name and the optional zone. */
    private static Call startOfInterval(Call call, Interval interval) {
        List<Expression> arguments = new ArrayList<>(call.arguments());
        arguments.set(1, interval.amount());
        arguments.add(2, new StringLiteral(interval.unit()));
        return new Call(call.function(), arguments);
    }

    private static Call prefixed(String function, Expression first, List<Expression> rest) {
        return new Call(function, Stream.concat(Stream.of(first), rest.stream()).toList());
    }

    /** Returns the elements of an IN list. A list that replaced an alias has a second pair of parentheses. */
    private static List<Expression> members(Expression set) {
        List<Expression> elements = TupleComparisons.elements(set);
        return elements.size() == 1 ? TupleComparisons.elements(elements.get(0)) : elements;
    }

    private static Stream<Expression> flattened(Expression expression) {
        return expression instanceof Call call
                        && call.function().equals("tuple")
                        && !call.arguments().isEmpty()
                ? call.arguments().stream().flatMap(CallRewriter::flattened)
                : Stream.of(expression);
    }
}
