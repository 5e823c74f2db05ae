package io.shardgate.function.scalar.array;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.function.kernel.ValueComparator;

/** A column of arrays whose elements have been sorted, so that searching one takes logarithmic time. */
final class SortedArrays {
    private final ListColumn lists;
    private final ValueComparator order;
    private final int[] sorted;

    /** @param lists arrays, or maps whose keys are to be searched */
    SortedArrays(ListColumn lists, ValueComparator order) {
        this.lists = lists;
        this.order = order;
        sorted = ElementOrders.sortEachRow(lists, lists.child(0), order);
    }

    /** Returns, for each element, the index of the first element of its array that equals it. */
    static int[] firstOccurrences(ListColumn lists, ValueComparator order) {
        Column elements = lists.child(0);
        int[] sorted = ElementOrders.sortEachRow(lists, elements, order);
        int[] first = new int[sorted.length];
        for (int row = 0; row < lists.size(); row++) {
            for (int i = lists.start(row); i < lists.end(row); i++) {
                boolean repeats =
                        i > lists.start(row) && order.compare(elements, sorted[i - 1], elements, sorted[i]) == 0;
                first[sorted[i]] = repeats ? first[sorted[i - 1]] : sorted[i];
            }
        }
        return first;
    }

    boolean contains(int row, Column values, int index) {
        int low = lists.start(row);
        int high = lists.end(row) - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int comparison = order.compare(lists.child(0), sorted[middle], values, index);
            if (comparison == 0) {
                return true;
            } else if (comparison < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return false;
    }
}
