package io.shardgate.column;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shardgate.binary.LittleEndian;
import java.security.SecureRandom;
import java.util.Arrays;

/**
 * Builds a {@link ColumnDictionary} with an open-addressing hash table. A slot takes only four bytes, so the table for
 * a block stays in the processor's cache. Its low bits hold an entry's code plus one, and the others the same bits of
 * the entry's hash, so a probe seldom reads an entry that differs.
 */
final class ColumnDictionaryBuilder {
    // The seeds are random so that no input can be crafted to collide. The dictionary does not depend on them.
    private static final long SEED = new SecureRandom().nextLong();
    private static final long SECOND_SEED = new SecureRandom().nextLong();
    private static final Hasher64 HASHER = Hashing.wyhashFinal4(SEED);

    /** A string of up to this length fits in two words together with its length, and is hashed and compared as those. */
    private static final int SHORT_BYTES = 2 * Long.BYTES - 1;

    private final Column entries;
    private final int maxEntries;
    private final int[] codes;
    private int rows;

    private int[] slots = new int[256];
    private int[] hashes = new int[slots.length / 2];
    private long[] words = {};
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
        codes = new int[rows];
    }

    /**
     * Adds the rows {@code [from, to)}. Returns false if that takes too many entries, after which the builder is
     * unusable.
     */
    boolean add(Column column, int from, int to) {
        if (column instanceof BytesColumn strings) {
            ColumnDictionary known = strings.dictionary();
            if (known == null) {
                addStrings(strings.bytes(), strings.offsets(), from, to);
            } else {
                addCodes(known, from, to);
            }
        } else {
            addNumbers(((LongColumn) column).values(), from, to);
        }
        rows += to - from;
        return size <= maxEntries;
    }

    /** Makes room for entries of this total length, so that their array need not grow by doubling. */
    void reserveBytes(int length) {
        ((BytesColumn) entries).beginValue(length);
    }

    int entries() {
        return size;
    }

    ColumnDictionary build() {
        return new ColumnDictionary(entries, codes);
    }

    private void addNumbers(long[] numbers, int from, int to) {
        for (int row = from; row < to && size <= maxEntries; row++) {
            codes[rows + row - from] = codeOf(numbers[row]);
        }
    }

    private void addStrings(byte[] bytes, int[] offsets, int from, int to) {
        for (int row = from; row < to && size <= maxEntries; row++) {
            codes[rows + row - from] = codeOf(bytes, offsets[row], offsets[row + 1]);
        }
    }

    private void addCodes(ColumnDictionary source, int from, int to) {
        BytesColumn strings = (BytesColumn) source.entries();
        byte[] bytes = strings.bytes();
        int[] offsets = strings.offsets();
        int[] used = new int[Math.min(to - from, strings.size()) + 1];
        int count = source.renumber(from, to, codes, rows, used);
        for (int i = 0; i < count; i++) {
            used[i] = codeOf(bytes, offsets[used[i]], offsets[used[i] + 1]);
        }
        for (int row = rows; row < rows + to - from; row++) {
            codes[row] = used[codes[row]];
        }
    }

    private int codeOf(long number) {
        LongColumn known = (LongColumn) entries;
        int hash = hashOf(number, 0);
        int mask = slots.length - 1;
        int at = hash & mask;
        for (int slot; (slot = slots[at]) != 0; at = (at + 1) & mask) {
            if (((slot ^ hash) & ~mask) == 0 && known.get((slot & mask) - 1) == number) {
                return (slot & mask) - 1;
            }
        }
        known.append(number);
        return newCode(at, hash);
    }

    private int codeOf(byte[] bytes, int start, int end) {
        return end - start <= SHORT_BYTES ? codeOfShort(bytes, start, end - start) : codeOfLong(bytes, start, end);
    }

    private int codeOfShort(byte[] bytes, int start, int length) {
        int headLength = Math.min(length, Long.BYTES);
        long head = LittleEndian.read(bytes, start, headLength);
        long tail = LittleEndian.read(bytes, start + headLength, length - headLength) << Byte.SIZE | (length + 1);
        int hash = hashOf(head, tail);
        int mask = slots.length - 1;
        int at = hash & mask;
        for (int slot; (slot = slots[at]) != 0; at = (at + 1) & mask) {
            int code = (slot & mask) - 1;
            if (((slot ^ hash) & ~mask) == 0
                    && 2 * code < words.length
                    && words[2 * code] == head
                    && words[2 * code + 1] == tail) {
                return code;
            }
        }
        ((BytesColumn) entries).append(bytes, start, start + length);
        keepWords(head, tail);
        return newCode(at, hash);
    }

    private void keepWords(long head, long tail) {
        if (2 * size >= words.length) {
            words = Arrays.copyOf(words, 2 * hashes.length);
        }
        words[2 * size] = head;
        words[2 * size + 1] = tail;
    }

    private int codeOfLong(byte[] bytes, int start, int end) {
        BytesColumn known = (BytesColumn) entries;
        int hash = (int) HASHER.hashBytesToLong(bytes, start, end - start);
        int mask = slots.length - 1;
        int at = hash & mask;
        for (int slot; (slot = slots[at]) != 0; at = (at + 1) & mask) {
            int code = (slot & mask) - 1;
            if (((slot ^ hash) & ~mask) == 0
                    && Arrays.equals(bytes, start, end, known.bytes(), known.start(code), known.end(code))) {
                return code;
            }
        }
        known.append(bytes, start, end);
        return newCode(at, hash);
    }

    /** Folds the 128-bit product of the seeded words, as wyhash does, and takes the best bits of one more product. */
    private static int hashOf(long first, long second) {
        long one = first ^ SEED;
        long other = second ^ SECOND_SEED;
        return (int) ((((one * other) ^ Math.multiplyHigh(one, other)) * 0x9E3779B97F4A7C15L) >>> Integer.SIZE);
    }

    private int newCode(int at, int hash) {
        hashes[size] = hash;
        slots[at] = (hash & -slots.length) | ++size;
        if (size == hashes.length) {
            grow();
        }
        return size - 1;
    }

    private void grow() {
        slots = new int[Math.multiplyExact(slots.length, size < 1 << 16 ? 4 : 2)];
        hashes = Arrays.copyOf(hashes, slots.length / 2);
        int mask = slots.length - 1;
        for (int code = 0; code < size; code++) {
            int at = hashes[code] & mask;
            while (slots[at] != 0) {
                at = (at + 1) & mask;
            }
            slots[at] = (hashes[code] & ~mask) | (code + 1);
        }
    }
}
