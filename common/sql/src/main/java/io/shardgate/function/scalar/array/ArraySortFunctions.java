package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.DataType;

/** The functions that sort an array, or find its least or greatest element. */
public final class ArraySortFunctions {
    private ArraySortFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.higherOrder("arraySort", 1, ANY, arguments -> sort(arguments, 1));
        registry.higherOrder("arrayReverseSort", 1, ANY, arguments -> sort(arguments, -1));
        registry.higherOrder("arrayMin", 1, ANY, arguments -> extreme(arguments, 1));
        registry.higherOrder("arrayMax", 1, ANY, arguments -> extreme(arguments, -1));
    }

    static ExpressionNode sort(FunctionArguments arguments, int direction) {
        ElementLambda lambda = ElementLambda.optional(arguments);
        ValueComparator order = ElementOrders.sorting(lambda.resultType(), direction);
        return lambda.build(lambda.arrayType(), (arrays, keys) -> {
            int[] sorted = ElementOrders.sortEachRow(arrays, keys, order);
            return ArrayNodes.withElements(arrays, arrays.child(0).gather(sorted, 0, sorted.length));
        });
    }

    /** Builds the value that sorting in this direction would put first. */
    private static ExpressionNode extreme(FunctionArguments arguments, int direction) {
        ElementLambda lambda = ElementLambda.optional(arguments);
        DataType type = lambda.resultType();
        if (type == NOTHING) {
            throw lambda.illegalResult("a value");
        }
        ValueComparator order = ElementOrders.sorting(type, direction);
        return lambda.build(
                type,
                (arrays, values) -> ArrayNodes.oneOfEach(type, values, arrays.size(), row -> {
                    int best = -1;
                    for (int at = arrays.start(row); at < arrays.end(row); at++) {
                        best = best < 0 || order.compare(values, at, values, best) < 0 ? at : best;
                    }
                    return best;
                }));
    }
}
