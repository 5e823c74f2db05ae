package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.query.expression.ExpressionTrees;
import io.shardgate.query.expression.ResultColumnNames;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Call;
import io.shardgate.sql.ast.Expression.Identifier;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A call of an aggregate function in a query.
 *
 * @param function the name with its combinators and parameters
 * @param inputs the arguments, including the condition of {@code -If}
 */
public record AggregateCall(String function, List<Expression> inputs) {
    public static AggregateCall of(String function, Expression... inputs) {
        return new AggregateCall(function, List.of(inputs));
    }

    public static boolean isCall(Expression expression) {
        return expression instanceof Call call && AggregateFunctions.exists(call.function());
    }

    /** Parses an expression, or returns nothing if it is not a call of an aggregate function. */
    public static Optional<AggregateCall> parse(Expression expression) {
        return expression instanceof Call call && isCall(call)
                ? Optional.of(new AggregateCall(AggregateFunctions.canonical(call.function()), call.arguments()))
                : Optional.empty();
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

    public AggregateCall mapInputs(UnaryOperator<Expression> change) {
        return new AggregateCall(function, inputs.stream().map(change).toList());
    }

    Expression expression() {
        return new Call(function, inputs);
    }

    AggregateFunction resolve(PlanStep input) {
        return AggregateFunctions.resolve(
                function, inputs.stream().map(input::typeOf).toList());
    }

    /** Picks the call's inputs, which must be plain columns, from a block. */
    Column[] columnsOf(Block block) {
        return inputs.stream()
                .map(name -> block.column(((Identifier) name).name()))
                .toArray(Column[]::new);
    }
}
