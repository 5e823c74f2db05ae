package io.shardgate.query.prune;

import io.shardgate.column.Column;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.List;
import java.util.stream.IntStream;

/** The values of a list, sorted so that a range can be searched for one of them. */
final class SortedValues {
    private final SortKeys values;
    private final int[] order;

    SortedValues(Column list, DataType type) {
        values = new SortKeys(List.of(list), List.of(type));
        order = IntStream.range(0, list.size()).toArray();
        IntArrays.quickSort(order, (a, b) -> values.compare(a, values, b));
    }

    /** Returns whether some value lies between this row of {@code min} and this row of {@code max}, inclusive. */
    boolean hasBetween(SortKeys min, SortKeys max, int row) {
        int low = 0;
        int high = order.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (values.compare(order[middle], min, row) < 0) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low < order.length && values.compare(order[low], max, row) <= 0;
    }
}
