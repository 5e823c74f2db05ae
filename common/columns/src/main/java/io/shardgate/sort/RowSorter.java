package io.shardgate.sort;

import io.shardgate.block.Block;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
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
    /** The counts of a wider digit would not stay in the fastest cache. */
    private static final int MAX_DIGIT_BITS = 13;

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

    public void sortBy(Column column, DataType type) {
        if (ValueOrder.of(type) == ValueOrder.NESTED) {
            sortBy(ColumnDictionary.of(NormalizedKeys.of(column, type)), new BitSet(0));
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
        int[] codes = strings.codes();
        sortBy(row -> ranks[codes[row]], nulls);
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
        for (int row = 0; row < keys.length; row++) {
            keys[row] = key.applyAsLong(row);
        }
        int present = nulls.nextClearBit(0);
        if (present >= keys.length) {
            return;
        }
        for (int row = nulls.nextSetBit(0); row >= 0 && row < keys.length; row = nulls.nextSetBit(row + 1)) {
            keys[row] = keys[present];
        }
        sortByKeys();
    }

    /** Sorts by the keys' distances from the least, in as few passes of equal digits as those need. */
    private void sortByKeys() {
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (long key : keys) {
            // Flipping the top bit turns the unsigned order into the signed one.
            least = Math.min(least, key ^ Long.MIN_VALUE);
            greatest = Math.max(greatest, key ^ Long.MIN_VALUE);
        }
        int bits = bitsOf(greatest - least);
        int passes = -Math.floorDiv(-bits, Math.min(MAX_DIGIT_BITS, bitsOf(keys.length) + 2));
        for (int pass = 0; pass < passes; pass++) {
            int digitBits = -Math.floorDiv(-bits, passes);
            sortByDigit(least ^ Long.MIN_VALUE, pass * digitBits, (1 << digitBits) - 1);
        }
    }

    private static int bitsOf(long unsigned) {
        return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
    }

    private void sortByDigit(long least, int shift, int mask) {
        int[] next = new int[mask + 2];
        for (long key : keys) {
            next[((int) ((key - least) >>> shift) & mask) + 1]++;
        }
        for (int digit = 1; digit <= mask; digit++) {
            next[digit] += next[digit - 1];
        }
        int[] sorted = spare;
        for (int row : order) {
            sorted[next[(int) ((keys[row] - least) >>> shift) & mask]++] = row;
        }
        spare = order;
        order = sorted;
    }
}
