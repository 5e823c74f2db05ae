package io.shardgate.rows;

import io.shardgate.data.ArrayType;
import io.shardgate.data.Block;
import io.shardgate.data.BytesColumn;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.DecimalType;
import io.shardgate.data.LongColumn;
import io.shardgate.data.MapType;
import io.shardgate.data.NullableColumn;
import io.shardgate.data.SimpleType;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntToLongFunction;

/**
 * A stable radix sort of row numbers. Each key becomes unsigned numbers in the key's order (strings become their
 * ranks), so no row is compared with another. Sort by the least significant key first. NULL goes last.
 */
public final class RowOrder {
    private static final int DIGIT_BITS = 8;
    private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

    private final long[] keys;
    private int[] order;
    private int[] spare;

    public RowOrder(int rows) {
        keys = new long[rows];
        order = new int[rows];
        spare = new int[rows];
        Arrays.setAll(order, row -> row);
    }

    public static boolean canSortBy(DataType type) {
        return !(type instanceof ArrayType || type instanceof MapType);
    }

    public Block apply(Block block) {
        return block.gather(order, 0, order.length);
    }

    /** The row numbers, as they are sorted so far. */
    public int[] rows() {
        return order;
    }

    public void sortBy(Dictionary strings) {
        sortBy(strings, new BitSet(0));
    }

    public void sortBy(Column column, DataType type) {
        if (column instanceof NullableColumn nullable) {
            sortBy(nullable.values(), type.base(), nullable.nulls());
            sortBy(row -> nullable.isNull(row) ? 1 : 0, new BitSet(0));
        } else {
            sortBy(column, type.base(), new BitSet(0));
        }
    }

    private void sortBy(Column column, DataType type, BitSet nulls) {
        if (column instanceof LongColumn numbers) {
            sortBy(row -> unsignedKey(numbers.get(row), type), nulls);
        } else if (column instanceof BytesColumn wide && type instanceof DecimalType) {
            sortBy(row -> Keys.word(wide, row, 0), nulls);
            sortBy(row -> Keys.word(wide, row, 1) ^ Long.MIN_VALUE, nulls);
        } else {
            sortBy(Dictionary.of(column), nulls);
        }
    }

    private void sortBy(Dictionary strings, BitSet nulls) {
        int[] ranks = ranks((BytesColumn) strings.entries());
        long[] codes = strings.codes().values();
        sortBy(row -> ranks[(int) codes[row]], nulls);
    }

    /** A number that, read as unsigned, has the value's place in its type's order. */
    static long unsignedKey(long value, DataType type) {
        if (type == SimpleType.FLOAT32 || type == SimpleType.FLOAT64) {
            return value ^ ((value >> 63) | Long.MIN_VALUE);
        }
        return type == SimpleType.UINT64 ? value : value ^ Long.MIN_VALUE;
    }

    private static int[] ranks(BytesColumn strings) {
        int[] samples = new int[strings.size()];
        Arrays.setAll(samples, row -> row);
        byte[] bytes = strings.bytes();
        IntArrays.mergeSort(
                samples,
                (one, other) -> Arrays.compareUnsigned(
                        bytes, strings.start(one), strings.end(one), bytes, strings.start(other), strings.end(other)));
        int[] ranks = new int[samples.length];
        for (int rank = 0; rank < samples.length; rank++) {
            ranks[samples[rank]] = rank;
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
