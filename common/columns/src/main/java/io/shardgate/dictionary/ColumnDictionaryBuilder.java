package io.shardgate.dictionary;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import it.unimi.dsi.fastutil.HashCommon;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Builds a {@link ColumnDictionary} with an open-addressing hash table. A slot takes only four bytes, so the table for
 * a Parquet row group stays in the processor's cache.
 */
final class ColumnDictionaryBuilder {
    /** The seed is random so that no input can be crafted to collide. The dictionary does not depend on it. */
    private static final long SEED = new SecureRandom().nextLong();

    private static final Hasher64 HASHER = Hashing.wyhashFinal4(SEED);
    /** This bit marks a string's key as a hash, which may collide. The key of a shorter string is the string itself. */
    private static final long HASHED = Long.MIN_VALUE;

    private final Column entries;
    private final int maxEntries;
    private final long[] codes;
    private int rows;
    /** Each slot holds an entry's code plus one, or 0 if it is empty. */
    private int[] slots = new int[256];

    private long[] keys = new long[64];
    private int size;

    /**
     * Creates a builder.
     *
     * @param layout a column with the same layout as those that will be added
     * @param rows the total number of rows that will be added
     */
    ColumnDictionaryBuilder(Column layout, int rows, int maxEntries) {
        this.maxEntries = maxEntries;
        entries = layout instanceof BytesColumn strings ? new BytesColumn(strings.fixedWidth()) : new LongColumn();
        codes = new long[rows];
    }

    /**
     * Adds the rows {@code [from, to)}. Returns false if that takes too many entries, after which the builder is
     * unusable.
     */
    boolean add(Column column, int from, int to) {
        if (column instanceof BytesColumn strings) {
            addStrings(strings, from, to);
        } else {
            addNumbers(((LongColumn) column).values(), from, to);
        }
        rows += to - from;
        return size <= maxEntries;
    }

    int rows() {
        return rows;
    }

    int entries() {
        return size;
    }

    ColumnDictionary build() {
        return new ColumnDictionary(entries, new LongColumn(codes));
    }

    private void addNumbers(long[] numbers, int from, int to) {
        for (int row = from; row < to && size <= maxEntries; row++) {
            int slot = slotOf(numbers[row]);
            if (slots[slot] > 0) {
                codes[rows + row - from] = slots[slot] - 1L;
            } else {
                ((LongColumn) entries).append(numbers[row]);
                codes[rows + row - from] = newCode(slot, numbers[row]);
            }
        }
    }

    private void addStrings(BytesColumn strings, int from, int to) {
        for (int row = from; row < to && size <= maxEntries; row++) {
            codes[rows + row - from] = codeOf(strings.bytes(), strings.start(row), strings.end(row));
        }
    }

    private int codeOf(byte[] bytes, int start, int end) {
        BytesColumn known = (BytesColumn) entries;
        int length = end - start;
        boolean isShort = length < Long.BYTES;
        long key = isShort
                ? LittleEndian.read(bytes, start, length) << 7 | length
                : HASHER.hashBytesToLong(bytes, start, length) | HASHED;
        for (; ; key = (key + 1) | HASHED) {
            int slot = slotOf(key);
            int code = slots[slot] - 1;
            if (code < 0) {
                known.append(bytes, start, end);
                return newCode(slot, key);
            }
            if (isShort || Arrays.equals(bytes, start, end, known.bytes(), known.start(code), known.end(code))) {
                return code;
            }
        }
    }

    private int slotOf(long key) {
        int slot = (int) HashCommon.mix(HashCommon.mix(key ^ SEED)) & (slots.length - 1);
        while (slots[slot] > 0 && keys[slots[slot] - 1] != key) {
            slot = (slot + 1) & (slots.length - 1);
        }
        return slot;
    }

    private int newCode(int slot, long key) {
        keys[size] = key;
        slots[slot] = ++size;
        if (size == keys.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        int capacity = size < 1 << 14 ? 4 * size : 2 * size;
        keys = Arrays.copyOf(keys, capacity);
        slots = new int[4 * capacity];
        for (int code = 0; code < size; code++) {
            slots[slotOf(keys[code])] = code + 1;
        }
    }
}
