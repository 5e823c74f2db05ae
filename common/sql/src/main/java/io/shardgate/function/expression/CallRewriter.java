package io.shardgate.function.expression;

import io.shardgate.error.ErrorCode;
import io.shardgate.function.scalar.StandardFunctions;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.StringLiteral;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Rewrites a call before it is compiled. Shardgate has no Interval type, so an interval is replaced with plain
 * arguments. So is the list of IN, which may be empty.
 */
final class CallRewriter {
    private static final String INTERVAL = "toInterval";

    private CallRewriter() {}

    /** Whether the call makes an interval, which is valid only as an argument of another call. */
    static boolean isArgumentOnly(Call call) {
        return interval(call).isPresent();
    }

    static Call rewrite(Call call) {
        List<Expression> arguments = call.arguments();
        String name = StandardFunctions.REGISTRY.canonicalName(call.function());
        if (isArgumentOnly(call)) {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "An interval is supported only next to + or -, and in toStartOfInterval");
        }
        if (arguments.size() < 2) {
            return call;
        }
        Expression first = arguments.get(0);
        Expression second = arguments.get(1);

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

    /** Returns the elements of an IN list. */
    private static List<Expression> members(Expression set) {
        return set instanceof Call list && list.function().equals("tuple") ? list.arguments() : List.of(set);
    }
}
