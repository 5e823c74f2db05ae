package io.shardgate.query.aggregate;

import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.NullLiteral;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites aggregate calls into a canonical form, so that equal calls are computed once. It also expands {@code avg},
 * {@code quantiles} and the {@code -OrNull} combinator into simpler calls; shards can then compute an average in part.
 */
public final class AggregateRewrites {
    private static final Pattern OR_NULL = Pattern.compile("(\\w+)OrNull(If)?(\\(.*\\))?");
    private static final Pattern QUANTILES = Pattern.compile("quantiles((?:Exact)?(?:Distinct|OrNull|If)*)\\((.+)\\)");

    private AggregateRewrites() {}

    /** Returns the rewritten call, or nothing if the call is not of an aggregate function. */
    public static Optional<Expression> of(Call call) {
        Matcher quantiles = QUANTILES.matcher(call.function());
        if (quantiles.matches()) {
            return Optional.of(new Call(
                    "array",
                    Stream.of(quantiles.group(2).split(", ", -1))
                            .map(level ->
                                    new Call("quantile" + quantiles.group(1) + "(" + level + ")", call.arguments()))
                            .map(one -> of(one).orElse(call))
                            .toList()));
        }
        Matcher orNull = OR_NULL.matcher(call.function());
        Optional<Expression> expanded = orNull.matches()
                ? AggregateCall.parse(new Call(orNull.replaceFirst("$1$2$3"), call.arguments()))
                        .flatMap(DuckDbAggregateCall::parse)
                        .map(AggregateRewrites::orNull)
                : AggregateCall.parse(call).flatMap(DuckDbAggregateCall::parse).map(AggregateRewrites::canonical);
        return expanded.or(() -> AggregateCall.parse(call).map(AggregateCall::expression));
    }

    private static Expression canonical(DuckDbAggregateCall aggregation) {
        if (aggregation.function() == DuckDbAggregate.AVG) {
            Expression sum = aggregation.as(DuckDbAggregate.SUM).call().expression();
            return Call.of(
                    "divide",
                    Call.of("toFloat64", sum),
                    aggregation.as(DuckDbAggregate.COUNT).call().expression());
        }
        if (aggregation.function() == DuckDbAggregate.COUNT && aggregation.distinct()) {
            return aggregation
                    .over(aggregation.arguments().stream()
                            .flatMap(AggregateRewrites::counted)
                            .toList())
                    .call()
                    .expression();
        }
        return aggregation.call().expression();
    }

    /**
     * Flattens a tuple that is counted into separate arguments. A tuple with a NULL element counts but a NULL argument
     * does not, so each element becomes a pair of values that are never NULL.
     */
    private static Stream<Expression> counted(Expression argument) {
        List<Expression> elements = ExpressionTrees.flatten("tuple", argument);
        return elements.equals(List.of(argument))
                ? Stream.of(argument)
                : elements.stream()
                        .flatMap(element -> Stream.of(Call.of("isNull", element), Call.of("assumeNotNull", element)));
    }

    private static Expression orNull(DuckDbAggregateCall aggregation) {
        Expression rows = DuckDbAggregateCall.of(DuckDbAggregate.COUNT)
                .where(aggregation.condition())
                .call()
                .expression();
        return Call.of("if", rows, canonical(aggregation), new NullLiteral());
    }
}
