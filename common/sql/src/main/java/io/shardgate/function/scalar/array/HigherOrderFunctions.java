package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.NOTHING;
import static io.shardgate.type.SimpleType.UINT32;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.LambdaFunction;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** The functions that map, filter, search, split and fold arrays with a lambda. */
public final class HigherOrderFunctions {
    private HigherOrderFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.higherOrder(
                "arrayMap",
                1,
                ANY,
                arguments -> ElementLambda.required(arguments).results());
        registry.higherOrder("arrayFilter", 1, ANY, HigherOrderFunctions::filter);
        registry.higherOrder("arrayExists", 1, ANY, HigherOrderFunctions::exists);
        registry.higherOrder("arrayAll", 1, ANY, HigherOrderFunctions::all);
        registry.higherOrder(
                "arrayCount",
                1,
                ANY,
                arguments -> ElementLambda.optional(arguments)
                        .asCondition()
                        .build(
                                UINT32,
                                (arrays, tests) -> ArrayNodes.count(arrays, at -> ElementLambda.holds(tests, at))));
        searches(registry, "arrayFirst", 1);
        searches(registry, "arrayLast", -1);
        registry.higherOrder("arrayFill", 1, ANY, arguments -> fill(arguments, 1));
        registry.higherOrder("arrayReverseFill", 1, ANY, arguments -> fill(arguments, -1));
        registry.higherOrder("arraySplit", 1, ANY, arguments -> split(arguments, 0));
        registry.higherOrder("arrayReverseSplit", 1, ANY, arguments -> split(arguments, 1));
        registry.higherOrder("arrayFold", 2, ANY, HigherOrderFunctions::fold);
    }

    static ExpressionNode filter(FunctionArguments arguments) {
        ElementLambda lambda = ElementLambda.required(arguments).asCondition();
        return lambda.build(
                lambda.arrayType(), (arrays, tests) -> ArrayNodes.filter(arrays, at -> ElementLambda.holds(tests, at)));
    }

    static ExpressionNode exists(FunctionArguments arguments) {
        return ElementLambda.optional(arguments)
                .asCondition()
                .build(
                        UINT8,
                        (arrays, tests) -> ColumnLoops.flags(arrays.size(), row -> find(arrays, row, tests, 1) >= 0));
    }

    static ExpressionNode all(FunctionArguments arguments) {
        return ElementLambda.optional(arguments).asCondition().build(UINT8, (arrays, tests) -> {
            LongColumn failures = ArrayNodes.count(arrays, at -> !ElementLambda.holds(tests, at));
            return ColumnLoops.flags(arrays.size(), row -> failures.get(row) == 0);
        });
    }

    private static void searches(FunctionRegistry registry, String name, int direction) {
        registry.higherOrder(name, 1, ANY, arguments -> found(arguments, direction, UnaryOperator.identity()));
        registry.higherOrder(name + "OrNull", 1, ANY, arguments -> found(arguments, direction, TypeTraits::nullable));
        registry.higherOrder(
                name + "Index",
                1,
                ANY,
                arguments -> ElementLambda.required(arguments)
                        .asCondition()
                        .build(
                                UINT32,
                                (arrays, tests) -> ColumnLoops.longs(UINT32, arrays.size(), row -> {
                                    int at = find(arrays, row, tests, direction);
                                    return at < 0 ? 0 : at - arrays.start(row) + 1;
                                })));
    }

    private static ExpressionNode found(FunctionArguments arguments, int direction, UnaryOperator<DataType> wrapping) {
        ElementLambda lambda = ElementLambda.required(arguments).asCondition();
        DataType type = wrapping.apply(lambda.elementType());
        return lambda.build(
                type,
                (arrays, tests) -> ArrayNodes.oneOfEach(
                        type, arrays.child(0), arrays.size(), row -> find(arrays, row, tests, direction)));
    }

    /** Returns the index of the row's first element in this direction for which the test holds, or -1. */
    private static int find(ListColumn arrays, int row, Column tests, int direction) {
        int at = direction > 0 ? arrays.start(row) : arrays.end(row) - 1;
        for (int left = ArrayNodes.length(arrays, row); left > 0; left--, at += direction) {
            if (ElementLambda.holds(tests, at)) {
                return at;
            }
        }
        return -1;
    }

    /** Replaces each element that fails the test with the one that comes before it in this direction. */
    private static ExpressionNode fill(FunctionArguments arguments, int direction) {
        ElementLambda lambda = ElementLambda.required(arguments).asCondition();
        return lambda.build(lambda.arrayType(), (arrays, tests) -> {
            int[] sources = new int[tests.size()];
            for (int row = 0; row < arrays.size(); row++) {
                int first = direction > 0 ? arrays.start(row) : arrays.end(row) - 1;
                for (int at = first, left = ArrayNodes.length(arrays, row); left > 0; left--, at += direction) {
                    sources[at] = at == first || ElementLambda.holds(tests, at) ? at : sources[at - direction];
                }
            }
            return ArrayNodes.withElements(arrays, new SharedColumn(arrays.child(0), sources).expand());
        });
    }

    /** Cuts an array at each element that passes the test: before it if {@code after} is 0, and after it if it is 1. */
    private static ExpressionNode split(FunctionArguments arguments, int after) {
        ElementLambda lambda = ElementLambda.required(arguments).asCondition();
        return lambda.build(new ArrayType(lambda.arrayType()), (arrays, tests) -> {
            IntArrayList cuts = IntArrayList.of(0);
            int[] offsets = new int[arrays.size() + 1];
            for (int row = 0; row < arrays.size(); row++) {
                for (int cut = arrays.start(row) + 1; cut <= arrays.end(row); cut++) {
                    if (cut == arrays.end(row) || ElementLambda.holds(tests, cut - after)) {
                        cuts.add(cut);
                    }
                }
                offsets[row + 1] = cuts.size() - 1;
            }
            return new ListColumn(List.of(new ListColumn(arrays.children(), cuts.toIntArray())), offsets);
        });
    }

    private static ExpressionNode fold(FunctionArguments arguments) {
        int count = arguments.size() - 1;
        ExpressionNode initial = ArrayNodes.plain(arguments.get(count));
        DataType type = initial.type();
        List<ExpressionNode> nodes = new ArrayList<>();
        List<DataType> parameters = new ArrayList<>(List.of(type));
        for (int i = 0; i < count; i++) {
            nodes.add(ArrayNodes.array(arguments, i));
            parameters.add(ArrayNodes.elementType(nodes.get(i)));
        }
        nodes.add(initial);
        LambdaFunction lambda = ElementLambda.bind(arguments, ElementLambda.unbound(arguments), parameters);
        if (!ArrayNodes.plain(lambda.type()).equals(type) && !parameters.contains(NOTHING)) {
            throw ErrorCode.TYPE_MISMATCH.exception("The lambda of arrayFold gives " + lambda.type()
                    + ", but the initial value is " + type + ". Convert one of them");
        }
        return lambda.call(
                type,
                nodes,
                (columns, invoker) -> fold(
                        type,
                        (ListColumn) columns.get(0),
                        ArrayNodes.alignedElements(arguments, columns.subList(0, count)),
                        columns.get(count),
                        invoker));
    }

    /** Each step applies the lambda to the next element of all the arrays that have one left. */
    private static Column fold(
            DataType type, ListColumn arrays, List<Column> elements, Column initial, LambdaFunction.Invoker lambda) {
        Column finished = type.newColumn();
        int[] indexInFinished = new int[arrays.size()];
        int[] rows = IntStream.range(0, arrays.size()).toArray();
        Column accumulators = initial;
        for (int step = 0; rows.length > 0; step++) {
            IntArrayList kept = new IntArrayList(rows.length);
            for (int i = 0; i < rows.length; i++) {
                if (step < ArrayNodes.length(arrays, rows[i])) {
                    rows[kept.size()] = rows[i];
                    kept.add(i);
                } else {
                    indexInFinished[rows[i]] = finished.size();
                    finished.appendRange(accumulators, i, i + 1);
                }
            }
            ExpressionLimits.checkSize(finished.byteSize());
            rows = Arrays.copyOf(rows, kept.size());
            int position = step;
            int[] next =
                    Arrays.stream(rows).map(row -> arrays.start(row) + position).toArray();
            List<Column> parameters = new ArrayList<>(List.of(accumulators.gather(kept.elements(), 0, next.length)));
            elements.forEach(column -> parameters.add(column.gather(next, 0, next.length)));
            accumulators = lambda.apply(parameters, rows, element -> position);
        }
        return finished.gather(indexInFinished, 0, indexInFinished.length);
    }
}
