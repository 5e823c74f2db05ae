package io.shardgate.sort;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.dictionary.ColumnDictionary;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntToLongFunction;

/**
 * A stable radix sort of row numbers. Each key column is mapped to unsigned numbers in the same order (a string, an array,
 * a map or a tuple to its rank), so rows are never compared with each other. To sort by several columns, call {@code sortBy} with the least
 * significant first. NULL sorts last.
 */
public final class RowSorter {
    private static final int DIGIT_BITS = 8;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private final long[] keys;
    private int[] order;
    private int[] spare;

    public RowSorter(int rows) {
        keys = new long[rows];
        order = new int[rows];
        spare = new int[rows];
        Arrays.setAll(order, row -> row);
    }

    public static boolean canSortBy(DataType type) {
        return type.leaves().allMatch(leaf -> ValueOrder.of(leaf) != ValueOrder.NONE);
    }

    public Block apply(Block block) {
        return block.gather(order, 0, order.length);
    }

    /** The row numbers in the order that the calls to {@code sortBy} have given them. */
    public int[] permutation() {
        return order;
    }

    public void sortBy(ColumnDictionary strings) {
        sortBy(strings, new BitSet(0));
    }

    public void sortBy(Column column, DataType type) {
        if (ValueOrder.of(type) == ValueOrder.NESTED) {
            sortBy(ColumnDictionary.of(NormalizedKeys.of(column, type)));
        } else if (column instanceof NullableColumn nullable) {
            sortBy(nullable.values(), ValueOrder.of(type), nullable.nulls());
            sortBy(row -> nullable.isNull(row) ? 1 : 0, new BitSet(0));
        } else {
            sortBy(column, ValueOrder.of(type), new BitSet(0));
        }
    }

    private void sortBy(Column column, ValueOrder valueOrder, BitSet nulls) {
        if (column instanceof LongColumn numbers) {
            sortBy(row -> valueOrder.unsignedKey(numbers.get(row)), nulls);
        } else if (column instanceof BytesColumn wide && valueOrder.isWide()) {
            for (int word = 0; word < ValueOrder.words(wide); word++) {
                int current = word;
                sortBy(row -> valueOrder.unsignedKey(wide, row, current), nulls);
            }
        } else {
            sortBy(ColumnDictionary.of(column), nulls);
        }
    }

    private void sortBy(ColumnDictionary strings, BitSet nulls) {
        int[] ranks = ranks((BytesColumn) strings.entries());
        long[] codes = strings.codes().values();
        sortBy(row -> ranks[(int) codes[row]], nulls);
    }

    private static int[] ranks(BytesColumn strings) {
        int[] sorted = new int[strings.size()];
        Arrays.setAll(sorted, row -> row);
        byte[] bytes = strings.bytes();
        IntArrays.mergeSort(
                sorted,
                (one, other) -> Arrays.compareUnsigned(
                        bytes, strings.start(one), strings.end(one), bytes, strings.start(other), strings.end(other)));
        int[] ranks = new int[sorted.length];
        for (int rank = 0; rank < sorted.length; rank++) {
            ranks[sorted[rank]] = rank;
        }
        return ranks;
    }

    private void sortBy(IntToLongFunction key, BitSet nulls) {
        long varyingBits = 0;
        for (int row = 0; row < keys.length; row++) {
            keys[row] = nulls.get(row) ? 0 : key.applyAsLong(row);
            varyingBits |= keys[row] ^ keys[0];
        }
        for (int shift = 0; shift < Long.SIZE; shift += DIGIT_BITS) {
            if (((varyingBits >>> shift) & DIGIT_MASK) != 0) {
                sortByDigit(shift);
            }
        }
    }

    private void sortByDigit(int shift) {
        int[] next = new int[DIGIT_MASK + 2];
        for (long key : keys) {
            next[((int) (key >>> shift) & DIGIT_MASK) + 1]++;
        }
        for (int digit = 1; digit <= DIGIT_MASK; digit++) {
            next[digit] += next[digit - 1];
        }
        int[] sorted = spare;
        for (int row : order) {
            sorted[next[(int) (keys[row] >>> shift) & DIGIT_MASK]++] = row;
        }
        spare = order;
        order = sorted;
    }
}
