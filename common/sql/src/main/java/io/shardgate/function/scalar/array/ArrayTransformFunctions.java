package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.UINT8;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** The functions that sort an array or remove its duplicates, and {@code range}. */
public final class ArrayTransformFunctions {
    /** Reorders the positions of one array's elements in place, and returns how many of the first positions to keep. */
    @FunctionalInterface
    private interface Reordering {
        int reorder(int[] positions, Column elements);
    }

    private ArrayTransformFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("arraySort", 1, 1, arguments -> sorted(arguments, 1));
        registry.strict("arrayReverseSort", 1, 1, arguments -> sorted(arguments, -1));
        registry.strict("arrayDistinct", 1, 1, ArrayTransformFunctions::distinct);
        registry.strict("range", 1, 2, ArrayTransformFunctions::range);
    }

    private static ExpressionNode sorted(FunctionArguments arguments, int direction) {
        DataType element = element(arguments);
        ValueComparator comparator = ValueComparator.of(element);
        return reordered(arguments.get(0), element, (positions, elements) -> {
            sort(positions, elements, comparator, direction);
            return positions.length;
        });
    }

    /** Keeps the first of each group of equal elements, and drops NULLs. */
    private static ExpressionNode distinct(FunctionArguments arguments) {
        DataType element = element(arguments);
        ValueComparator comparator = ValueComparator.of(element);
        ExpressionNode arrays = reordered(arguments.get(0), element, (positions, elements) -> {
            sort(positions, elements, comparator, 1);
            int kept = 0;
            for (int position : positions) {
                boolean repeats =
                        kept > 0 && comparator.compare(elements, positions[kept - 1], elements, position) == 0;
                if (!repeats && !ColumnLoops.isNull(elements, position)) {
                    positions[kept++] = position;
                }
            }
            Arrays.sort(positions, 0, kept);
            return kept;
        });
        return arrays.cast(new ArrayType(element.baseType()));
    }

    /** The sort is stable. NaNs and then NULLs come last in either direction. */
    private static void sort(int[] positions, Column elements, ValueComparator comparator, int direction) {
        IntUnaryOperator rank = at ->
                ColumnLoops.isNull(elements, at) ? 2 : comparator.compare(elements, at, elements, at) == 0 ? 0 : 1;
        IntArrays.mergeSort(
                positions,
                (a, b) -> rank.applyAsInt(a) == 0 && rank.applyAsInt(b) == 0
                        ? direction * comparator.compare(elements, a, elements, b)
                        : rank.applyAsInt(a) - rank.applyAsInt(b));
    }

    private static ExpressionNode reordered(ExpressionNode array, DataType element, Reordering reordering) {
        return array.transform(new ArrayType(element), column -> {
            ListColumn lists = (ListColumn) column;
            int[] order = new int[lists.child(0).size()];
            int[] offsets = new int[lists.size() + 1];
            for (int row = 0; row < lists.size(); row++) {
                int[] positions =
                        IntStream.range(lists.start(row), lists.end(row)).toArray();
                int kept = reordering.reorder(positions, lists.child(0));
                System.arraycopy(positions, 0, order, offsets[row], kept);
                offsets[row + 1] = offsets[row] + kept;
            }
            return new ListColumn(List.of(lists.child(0).gather(order, 0, offsets[lists.size()])), offsets);
        });
    }

    private static ExpressionNode range(FunctionArguments arguments) {
        ExpressionNode first = arguments.size() == 2 ? arguments.integer(0) : ExpressionNode.constant(UINT8, 0);
        ExpressionNode end = arguments.integer(arguments.size() - 1);
        DataType type = new ArrayType(ExpressionNode.commonType(List.of(first, end)));
        ExpressionNode count = end.castExactly(INT64).zip(first.castExactly(INT64), INT64, Math::subtractExact);
        return ExpressionNode.of(type, List.of(first, count), (columns, rows) -> {
            LongColumn numbers = new LongColumn();
            ListColumn lists = new ListColumn(List.of(numbers));
            for (int row = 0; row < rows; row++) {
                long length = Math.max(0, ((LongColumn) columns.get(1)).get(row));
                ExpressionLimits.checkSize(numbers.byteSize() + Long.BYTES * Math.min(length, Integer.MAX_VALUE));
                for (long i = 0; i < length; i++) {
                    numbers.append(((LongColumn) columns.get(0)).get(row) + i);
                }
                lists.endRow();
            }
            return lists;
        });
    }

    private static DataType element(FunctionArguments arguments) {
        return ((ArrayType) arguments
                        .require(0, ArrayType.class::isInstance, "an array")
                        .type())
                .element()
                .withoutLowCardinality();
    }
}
