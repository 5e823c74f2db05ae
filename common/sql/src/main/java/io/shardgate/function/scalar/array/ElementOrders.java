package io.shardgate.function.scalar.array;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.kernel.ColumnLoops;
import io.shardgate.function.kernel.NumericValues;
import io.shardgate.function.kernel.TypeTraits;
import io.shardgate.function.kernel.ValueComparator;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.MapType;
import io.shardgate.type.NullableType;
import io.shardgate.type.TupleType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import java.util.List;
import java.util.stream.IntStream;

/** Total orders of elements. The order of the comparison operators is not one, since NaN has no place in it. */
final class ElementOrders {
    private ElementOrders() {}

    /** The order of sorting, upwards for the direction 1 and downwards for -1. NaN and then NULL come last in both. */
    static ValueComparator sorting(DataType type, int direction) {
        ValueComparator floats = ValueComparator.ofLongs((a, b) -> {
            double x = NumericValues.toDouble(a);
            double y = NumericValues.toDouble(b);
            int order = ValueComparator.compareDoubles(x, y);
            return order == ValueComparator.UNORDERED
                    ? Boolean.compare(Double.isNaN(x), Double.isNaN(y))
                    : direction * order;
        });
        return of(type, direction, floats);
    }

    /** An order in which only the very same values are equal. So NaN equals NaN, but 0 does not equal -0. */
    static ValueComparator identity(DataType type) {
        return of(type, 1, ValueComparator.ofLongs(Long::compare));
    }

    /** Returns the indexes of all elements, with those of each row in order. Equal elements keep their order. */
    static int[] sortEachRow(ListColumn lists, Column keys, ValueComparator order) {
        int[] indexes = IntStream.range(0, lists.start(lists.size())).toArray();
        int[] scratch = indexes.clone();
        IntComparator comparator = (a, b) -> order.compare(keys, a, keys, b);
        for (int row = 0; row < lists.size(); row++) {
            IntArrays.mergeSort(indexes, lists.start(row), lists.end(row), comparator, scratch);
        }
        return indexes;
    }

    private static ValueComparator of(DataType wrapped, int direction, ValueComparator floats) {
        DataType type = wrapped.withoutLowCardinality();
        if (type instanceof NullableType nullable) {
            ValueComparator values = of(nullable.inner(), direction, floats);
            return (left, i, right, j) -> ColumnLoops.isNull(left, i) || ColumnLoops.isNull(right, j)
                    ? Boolean.compare(ColumnLoops.isNull(left, i), ColumnLoops.isNull(right, j))
                    : values.compare(ColumnLoops.valuesOf(left), i, ColumnLoops.valuesOf(right), j);
        } else if (type instanceof TupleType tuple) {
            List<ValueComparator> parts = ofEach(tuple.elements(), direction, floats);
            return (left, i, right, j) ->
                    compareParts(parts, ((TupleColumn) left).children(), i, ((TupleColumn) right).children(), j);
        } else if (type instanceof ArrayType array) {
            return ofLists(ofEach(List.of(array.element()), direction, floats), direction);
        } else if (type instanceof MapType map) {
            return ofLists(ofEach(List.of(map.key(), map.value()), direction, floats), direction);
        } else if (TypeTraits.isFloat(type)) {
            return floats;
        }
        ValueComparator values = ValueComparator.of(type);
        return direction > 0 ? values : (left, i, right, j) -> -values.compare(left, i, right, j);
    }

    private static List<ValueComparator> ofEach(List<DataType> types, int direction, ValueComparator floats) {
        return types.stream().map(type -> of(type, direction, floats)).toList();
    }

    private static ValueComparator ofLists(List<ValueComparator> parts, int direction) {
        return (left, i, right, j) -> {
            ListColumn a = (ListColumn) left;
            ListColumn b = (ListColumn) right;
            for (int x = a.start(i), y = b.start(j); x < a.end(i) && y < b.end(j); x++, y++) {
                int order = compareParts(parts, a.children(), x, b.children(), y);
                if (order != 0) {
                    return order;
                }
            }
            return direction * Integer.compare(ArrayNodes.length(a, i), ArrayNodes.length(b, j));
        };
    }

    private static int compareParts(List<ValueComparator> parts, List<Column> left, int i, List<Column> right, int j) {
        for (int part = 0; part < parts.size(); part++) {
            int order = parts.get(part).compare(left.get(part), i, right.get(part), j);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }
}
