package io.shardgate.query.aggregate;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import java.util.List;

/** One aggregation's state for all the groups of a {@link GroupTable}. */
interface Accumulator {
    /** The group of a row that does not count. */
    int NO_GROUP = -1;

    /** @param arguments without their NULLs, whose rows have no group */
    void add(List<Column> arguments, int[] groupOfRow, int groups);

    Column result(int groups);

    /** Whether the aggregation's state is small, and is kept here as well as in DuckDB. */
    static boolean supports(AggregateCall aggregation, PlanStep input) {
        AggregateFunction function = aggregation.function();
        boolean isTotal = function == AggregateFunction.COUNT
                || (function == AggregateFunction.SUM
                        && input.typeOf(aggregation.arguments().get(0))
                                        .baseType()
                                        .newColumn()
                                instanceof LongColumn);
        return !aggregation.distinct() && (isTotal || function.keepsOneValue());
    }

    static Accumulator of(AggregateCall aggregation, PlanStep input) {
        DataType type = aggregation.type(input);
        if (!aggregation.function().keepsOneValue()) {
            return new SumAccumulator(type, aggregation.function());
        }
        List<Expression> arguments = aggregation.arguments();
        return new SingleValueAccumulator(
                type, input.typeOf(arguments.get(arguments.size() - 1)).baseType(), aggregation.function());
    }
}
