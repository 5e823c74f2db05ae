package io.shardgate.function.scalar;

import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.function.aggregate.AggregateFunctions;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.type.AggregateFunctionType;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import java.util.List;
import java.util.stream.IntStream;

/** The scalar functions that apply an aggregate function within each row. */
final class AggregationFunctions {
    private AggregationFunctions() {}

    static void register(FunctionRegistry functions) {
        functions.raw("finalizeAggregation", 1, 1, AggregationFunctions::finalizeAggregation);
        functions.raw("initializeAggregation", 1, FunctionRegistry.ANY, AggregationFunctions::initializeAggregation);
        functions.raw("arrayReduce", 2, FunctionRegistry.ANY, AggregationFunctions::arrayReduce);
    }

    private static ExpressionNode finalizeAggregation(FunctionArguments arguments) {
        ExpressionNode states = arguments.require(0, AggregateFunctionType.class::isInstance, "an AggregateFunction");
        return overEachRow(AggregateFunctions.merging((AggregateFunctionType) states.type()), List.of(states));
    }

    private static ExpressionNode initializeAggregation(FunctionArguments arguments) {
        List<ExpressionNode> values = arguments.all().subList(1, arguments.size());
        List<DataType> types = values.stream().map(ExpressionNode::type).toList();
        return overEachRow(AggregateFunctions.resolve(arguments.constantString(0), types), values);
    }

    private static ExpressionNode arrayReduce(FunctionArguments arguments) {
        List<ExpressionNode> arrays = IntStream.range(1, arguments.size())
                .mapToObj(i -> arguments.require(i, ArrayType.class::isInstance, "an array"))
                .toList();
        List<DataType> types = arrays.stream().map(ExpressionNode::type).toList();
        return overEachRow(AggregateFunctions.resolve(arguments.constantString(0), types, "Array"), arrays);
    }

    private static ExpressionNode overEachRow(AggregateFunction function, List<ExpressionNode> arguments) {
        return ExpressionNode.of(
                function.resultType(),
                arguments,
                (columns, rows) -> function.aggregateRuns(
                        columns, IntStream.rangeClosed(0, rows).toArray()));
    }
}
