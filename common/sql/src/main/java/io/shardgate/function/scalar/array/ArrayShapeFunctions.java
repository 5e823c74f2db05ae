package io.shardgate.function.scalar.array;

import static io.shardgate.function.eval.FunctionRegistry.ANY;
import static io.shardgate.type.SimpleType.INT64;
import static io.shardgate.type.SimpleType.NOTHING;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.cast.CommonType;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.eval.FunctionRegistry;
import io.shardgate.function.eval.SharedColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.TupleType;
import java.util.Arrays;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;

/** The functions that join, cut, extend, reverse, flatten and zip arrays, whatever their elements are. */
public final class ArrayShapeFunctions {
    private ArrayShapeFunctions() {}

    public static void register(FunctionRegistry registry) {
        registry.strict("arrayConcat", 1, ANY, arguments -> concat(ArrayNodes.arrays(arguments)));
        registry.strict("arrayReverse", 1, 1, ArrayShapeFunctions::reverse);
        registry.strict("arrayFlatten flatten", 1, 1, arguments -> flatten(ArrayNodes.array(arguments, 0)));
        registry.strict("arrayZip", 1, ANY, ArrayShapeFunctions::zip);
        registry.strict(
                "arrayPopFront",
                1,
                1,
                arguments -> slice(ArrayNodes.array(arguments, 0), number(2), number(Long.MAX_VALUE)));
        registry.strict(
                "arrayPopBack", 1, 1, arguments -> slice(ArrayNodes.array(arguments, 0), number(1), number(-1)));
        ofArrayOrNull(
                registry,
                "arraySlice",
                3,
                (array, arguments) -> slice(array, bound(arguments, 1, 1), bound(arguments, 2, Long.MAX_VALUE)));
        ofArrayOrNull(
                registry,
                "arrayPushBack",
                2,
                (array, arguments) -> concat(List.of(array, singleton(arguments.get(1)))));
        ofArrayOrNull(
                registry,
                "arrayPushFront",
                2,
                (array, arguments) -> concat(List.of(singleton(arguments.get(1)), array)));
        ofArrayOrNull(registry, "arrayResize", 3, ArrayShapeFunctions::resize);
        registry.strict("emptyArrayToSingle", 1, 1, arguments -> {
            ExpressionNode array = ArrayNodes.array(arguments, 0);
            return resize(
                    array,
                    ArrayAndMapFunctions.length(array).map(INT64, length -> Math.max(length, 1)),
                    ExpressionNode.defaultOf(ArrayNodes.elementType(array)));
        });
    }

    /** Joins arrays, or maps, which need only have a common type. */
    public static ExpressionNode concat(List<ExpressionNode> parts) {
        DataType type = ExpressionNode.commonType(parts);
        return ExpressionNode.of(
                type, parts.stream().map(node -> node.cast(type)).toList(), (columns, rows) -> {
                    ListColumn result = (ListColumn) type.newColumn();
                    for (int row = 0; row < rows; row++) {
                        for (int i = 0; i < columns.size(); i++) {
                            ListColumn part = (ListColumn) columns.get(i);
                            for (int child = 0; child < result.children().size(); child++) {
                                result.child(child).appendRange(part.child(child), part.start(row), part.end(row));
                            }
                        }
                        result.endRow();
                    }
                    return result;
                });
    }

    public static ExpressionNode reverse(FunctionArguments arguments) {
        ExpressionNode array = ArrayNodes.array(arguments, 0);
        return array.transform(array.type(), column -> {
            ListColumn lists = (ListColumn) column;
            return ArrayNodes.pick(lists, (row, into) -> {
                for (int at = lists.end(row) - 1; at >= lists.start(row); at--) {
                    into.add(at);
                }
            });
        });
    }

    static ExpressionNode zip(FunctionArguments arguments) {
        List<ExpressionNode> arrays = ArrayNodes.arrays(arguments);
        DataType type = new ArrayType(
                new TupleType(arrays.stream().map(ArrayNodes::elementType).toList()));
        return ExpressionNode.of(
                type,
                arrays,
                (columns, rows) -> ArrayNodes.withElements(
                        (ListColumn) columns.get(0), new TupleColumn(ArrayNodes.alignedElements(arguments, columns))));
    }

    /**
     * Builds arrays of the given size. They are cut or padded at the end, or at the start if the size is negative.
     *
     * @param padding of the type of the array's elements
     */
    static ExpressionNode resize(ExpressionNode array, ExpressionNode size, ExpressionNode padding) {
        DataType type = array.type();
        return ExpressionNode.of(type, List.of(array, size, padding), (columns, rows) -> {
            ListColumn lists = (ListColumn) columns.get(0);
            ListColumn result = (ListColumn) type.newColumn();
            Column elements = result.child(0);
            for (int row = 0; row < rows; row++) {
                long wanted = Math.max(-Long.MAX_VALUE, ((LongColumn) columns.get(1)).get(row));
                int kept = (int) Math.min(Math.abs(wanted), ArrayNodes.length(lists, row));
                if (wanted > 0) {
                    elements.appendRange(lists.child(0), lists.start(row), lists.start(row) + kept);
                }
                for (long missing = Math.abs(wanted) - kept; missing > 0; missing--) {
                    // Each element takes at least four bytes, so a size that is far too large is refused at once.
                    ExpressionLimits.checkSize(
                            elements.byteSize() + Integer.BYTES * Math.min(missing, Integer.MAX_VALUE));
                    elements.appendRange(columns.get(2), row, row + 1);
                }
                if (wanted < 0) {
                    elements.appendRange(lists.child(0), lists.end(row) - kept, lists.end(row));
                }
                result.endRow();
            }
            return result;
        });
    }

    /** Defines a function that gives NULL if its array is NULL, but for which a NULL after that is a value. */
    private static void ofArrayOrNull(
            FunctionRegistry registry,
            String name,
            int maxArguments,
            BiFunction<ExpressionNode, FunctionArguments, ExpressionNode> function) {
        registry.nullAware(
                name,
                2,
                maxArguments,
                arguments -> arguments.type(0).equals(TypeTraits.NULL)
                        ? arguments.get(0)
                        : function.apply(ArrayNodes.array(arguments, 0), arguments));
    }

    private static ExpressionNode resize(ExpressionNode array, FunctionArguments arguments) {
        ExpressionNode padding = arguments.size() > 2
                ? ArrayNodes.plain(arguments.get(2))
                : ExpressionNode.defaultOf(ArrayNodes.elementType(array));
        DataType element = CommonType.of(List.of(ArrayNodes.elementType(array), padding.type()));
        return resize(
                array.cast(new ArrayType(element)), arguments.integer(1).castExactly(INT64), padding.cast(element));
    }

    private static ExpressionNode singleton(ExpressionNode value) {
        return value.transform(
                new ArrayType(ArrayNodes.plain(value.type())),
                column -> new ListColumn(
                        List.of(column), IntStream.rangeClosed(0, column.size()).toArray()));
    }

    private static ExpressionNode flatten(ExpressionNode array) {
        if (!(ArrayNodes.elementType(array) instanceof ArrayType inner)) {
            return array;
        }
        return flatten(array.transform(inner, column -> {
            ListColumn outer = (ListColumn) column;
            ListColumn lists = (ListColumn) outer.child(0);
            int[] offsets = new int[outer.size() + 1];
            Arrays.setAll(offsets, row -> lists.start(outer.start(row)));
            return new ListColumn(lists.children(), offsets);
        }));
    }

    /** Returns an offset or a length of {@code arraySlice}, for which NULL means the same as leaving it out. */
    private static ExpressionNode bound(FunctionArguments arguments, int index, long absent) {
        if (index >= arguments.size()) {
            return number(absent);
        }
        return arguments
                .require(index, type -> type.baseType().isInteger() || type.baseType() == NOTHING, "an integer")
                .transform(INT64, column -> {
                    LongColumn values = (LongColumn) ColumnLoops.valuesOf(column);
                    return ColumnLoops.longs(
                            INT64, column.size(), row -> ColumnLoops.isNull(column, row) ? absent : values.get(row));
                });
    }

    /** An offset counts from 1, or backwards from -1. A negative length leaves out that many elements at the end. */
    private static ExpressionNode slice(ExpressionNode array, ExpressionNode offset, ExpressionNode length) {
        return ExpressionNode.lazy(array.type(), List.of(array, offset, length), rows -> {
            SharedColumn arrays = array.evaluateShared(rows);
            LongColumn offsets = (LongColumn) offset.evaluate(rows);
            LongColumn lengths = (LongColumn) length.evaluate(rows);
            ListColumn lists = (ListColumn) arrays.values();
            ListColumn result = (ListColumn) array.type().newColumn();
            for (int row = 0; row < rows.size(); row++) {
                int start = lists.start(arrays.indexOf(row));
                int size = ArrayNodes.length(lists, arrays.indexOf(row));
                long first = clamp(offsets.get(row));
                long count = clamp(lengths.get(row));
                long from = first > 0 ? first - 1 : size + first;
                long to = count < 0 ? size + count : count == Integer.MAX_VALUE ? size : Math.min(size, from + count);
                if (Math.max(from, 0) < to) {
                    result.child(0).appendRange(lists.child(0), start + (int) Math.max(from, 0), start + (int) to);
                    ExpressionLimits.checkSize(result.byteSize());
                }
                result.endRow();
            }
            return result;
        });
    }

    private static long clamp(long count) {
        return Math.max(-Integer.MAX_VALUE, Math.min(Integer.MAX_VALUE, count));
    }

    private static ExpressionNode number(long value) {
        return ExpressionNode.constant(INT64, value);
    }
}
