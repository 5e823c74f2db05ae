package io.shardgate.function.scalar.array;

import static io.shardgate.type.SimpleType.UINT32;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.function.eval.ExpressionNode;
import io.shardgate.function.eval.FunctionArguments;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.ExpressionLimits;
import io.shardgate.function.kernel.RowErrors;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.TupleType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** What the functions of arrays and maps share: checks of their arguments, and loops that build lists. */
public final class ArrayNodes {
    /** Chooses the elements of one row of a result. */
    @FunctionalInterface
    public interface Picker {
        /** Appends the indexes of the chosen elements in the source's children. */
        void pick(int row, IntArrayList into);
    }

    private ArrayNodes() {}

    /** Returns an argument that must be an array. As in ClickHouse, the function does not see LowCardinality in it. */
    public static ExpressionNode array(FunctionArguments arguments, int index) {
        return plain(arguments.require(index, ArrayType.class::isInstance, "an array"));
    }

    static List<ExpressionNode> arrays(FunctionArguments arguments) {
        return IntStream.range(0, arguments.size())
                .mapToObj(i -> array(arguments, i))
                .toList();
    }

    static List<ExpressionNode> ofCommonType(FunctionArguments arguments) {
        List<ExpressionNode> arrays = arrays(arguments);
        DataType type = ExpressionNode.commonType(arrays);
        return arrays.stream().map(array -> array.cast(type)).toList();
    }

    public static ExpressionNode map(FunctionArguments arguments, int index) {
        return arguments.require(index, MapType.class::isInstance, "a map");
    }

    static DataType elementType(ExpressionNode array) {
        return ((ArrayType) array.type()).element();
    }

    /** Removes LowCardinality from the node's type, at any depth. */
    public static ExpressionNode plain(ExpressionNode node) {
        return node.reinterpretAs(plain(node.type()));
    }

    static DataType plain(DataType type) {
        if (type instanceof ArrayType array) {
            return new ArrayType(plain(array.element()));
        } else if (type instanceof MapType map) {
            return new MapType(plain(map.key()), plain(map.value()));
        } else if (type instanceof TupleType tuple) {
            return new TupleType(
                    tuple.elements().stream().map(ArrayNodes::plain).toList(), tuple.names());
        }
        return type.withoutLowCardinality();
    }

    /** Builds lists of chosen elements of the source's lists. The source may hold arrays or maps. */
    public static ListColumn pick(ListColumn source, Picker picker) {
        IntArrayList picked = new IntArrayList();
        int[] offsets = new int[source.size() + 1];
        for (int row = 0; row < source.size(); row++) {
            picker.pick(row, picked);
            offsets[row + 1] = picked.size();
        }
        return new ListColumn(
                source.children().stream()
                        .map(child -> child.gather(picked.elements(), 0, picked.size()))
                        .toList(),
                offsets);
    }

    /** Keeps the elements that pass the test, which is given an element's index in the children. */
    static ListColumn filter(ListColumn source, IntPredicate keeps) {
        return pick(source, (row, into) -> {
            for (int at = source.start(row); at < source.end(row); at++) {
                if (keeps.test(at)) {
                    into.add(at);
                }
            }
        });
    }

    /** Counts, for each row, the elements that pass the test. */
    static LongColumn count(ListColumn lists, IntPredicate counts) {
        return ColumnLoops.longs(UINT32, lists.size(), row -> {
            int count = 0;
            for (int at = lists.start(row); at < lists.end(row); at++) {
                count += counts.test(at) ? 1 : 0;
            }
            return count;
        });
    }

    /**
     * Takes one element for each row, or the type's default where the index is negative. The type may be Nullable even
     * if the elements are not.
     */
    static Column oneOfEach(DataType type, Column elements, int rows, IntUnaryOperator index) {
        Column result = type.newColumn();
        Column values = elements instanceof NullableColumn ? result : ColumnLoops.valuesOf(result);
        for (int row = 0; row < rows; row++) {
            int at = index.applyAsInt(row);
            if (at < 0) {
                type.appendDefault(result);
            } else {
                values.appendRange(elements, at, at + 1);
                ExpressionLimits.checkSize(result.byteSize());
            }
        }
        return result;
    }

    /** Returns the elements of columns of arrays, and throws unless the arrays of each row are equally long. */
    static List<Column> alignedElements(FunctionArguments arguments, List<Column> arrays) {
        ListColumn first = (ListColumn) arrays.get(0);
        List<Column> elements = new ArrayList<>();
        for (Column array : arrays) {
            ListColumn other = (ListColumn) array;
            int row = Arrays.mismatch(first.offsets(), 1, first.size() + 1, other.offsets(), 1, first.size() + 1);
            if (row >= 0) {
                throw RowErrors.inRow(
                        row,
                        ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH.exception(
                                "The arrays of " + arguments.call().function() + " must be equally long, but have "
                                        + length(first, row) + " and " + length(other, row) + " elements"));
            }
            elements.add(other.child(0));
        }
        return elements;
    }

    static int length(ListColumn lists, int row) {
        return lists.end(row) - lists.start(row);
    }

    /** Returns arrays that are as long as the given lists, and hold other elements. */
    static ListColumn withElements(ListColumn lists, Column elements) {
        return ColumnLoops.withChildren(lists, List.of(elements));
    }
}
