package io.shardgate.query.aggregate;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.sql.ast.Expression;
import io.shardgate.type.DataType;
import java.util.List;

/** The state of one aggregate call for all the groups of a {@link GroupTable}. */
interface Accumulator {
    /** The group number of a row that the call must ignore. */
    int NO_GROUP = -1;

    /**
     * Adds the rows of one block.
     *
     * @param arguments the argument columns without their Nullable wrappers. A row with a NULL has {@link #NO_GROUP}
     * @param groups how many groups exist so far
     */
    void add(List<Column> arguments, int[] groupOfRow, int groups);

    Column result(int groups);

    /**
     * Returns whether an accumulator exists for this call. Only functions with a small state have one; the others
     * always run in DuckDB.
     */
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
