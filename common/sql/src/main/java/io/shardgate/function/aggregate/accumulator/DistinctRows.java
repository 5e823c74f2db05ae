package io.shardgate.function.aggregate.accumulator;

import com.dynatrace.hash4j.hashing.Hasher64;
import com.dynatrace.hash4j.hashing.Hashing;
import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.column.Column;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import it.unimi.dsi.fastutil.ints.IntComparator;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.Arrays;

/**
 * A set of rows, which are numbered in the order in which they were first added. They are held end to end in the form
 * of {@link ValueCodec}, so two rows are equal if their bytes are.
 */
final class DistinctRows {
    private static final int FIRST_SLOTS = 8;
    private static final Hasher64 HASH = Hashing.komihash5_0();

    private final ByteWriter bytes = new ByteWriter(0);
    private final IntArrayList ends = new IntArrayList();
    private final ByteReader reader = new ByteReader("An aggregate's state", bytes.array());

    /** A hash table with linear probing. A slot holds a row's number plus one, or 0 if it is free. */
    private int[] slots = new int[FIRST_SLOTS];

    /** How many of the slots are in use. A reset goes back to few, so that it need not clear a large table. */
    private int capacity = FIRST_SLOTS;

    private final IntArrayList order = new IntArrayList();
    private final IntComparator byBytes = (a, b) ->
            Arrays.compareUnsigned(bytes.array(), start(a), start(a + 1), bytes.array(), start(b), start(b + 1));

    int size() {
        return ends.size();
    }

    /** Adds one row of the first {@code count} columns unless the set has it, and returns its number. */
    int add(Column[] columns, int count, int row) {
        ValueCodec.write(columns, count, row, bytes);
        return endRow();
    }

    /** Adds a row that {@link #write} wrote unless the set has it, and returns its number. */
    int add(ByteReader state) {
        int length = state.readVarUIntUpTo(state.remaining());
        int start = state.consume(length);
        bytes.writeRaw(state.array(), start, start + length);
        return endRow();
    }

    void write(int number, ByteWriter state) {
        state.writeVarUInt(start(number + 1) - start(number));
        state.writeRaw(bytes.array(), start(number), start(number + 1));
    }

    /** Appends a row to the columns. */
    void appendTo(Column[] columns, int number) {
        reader.wrap(bytes.array(), start(number), start(number + 1));
        for (Column column : columns) {
            ValueCodec.read(reader, column);
        }
        if (reader.remaining() > 0) {
            throw reader.damaged("a value has another type");
        }
    }

    /** The rows' numbers in the order of their bytes, with which equal sets have equal states. */
    IntList inCanonicalOrder() {
        return sorted(byBytes);
    }

    /** The rows' numbers in the given order. The next call reuses the list. */
    IntList sorted(IntComparator comparator) {
        order.clear();
        for (int number = 0; number < size(); number++) {
            order.add(number);
        }
        IntArrays.quickSort(order.elements(), 0, order.size(), comparator);
        return order;
    }

    void reset() {
        bytes.clear();
        ends.clear();
        capacity = FIRST_SLOTS;
        Arrays.fill(slots, 0, capacity, 0);
    }

    long byteSize() {
        return bytes.size() + (long) Integer.BYTES * (ends.size() + capacity);
    }

    private int start(int number) {
        return number == 0 ? 0 : ends.getInt(number - 1);
    }

    /** Keeps the bytes after the last row as a new row, or drops them if they equal an earlier one. */
    private int endRow() {
        int start = start(size());
        int slot = slotOf(start, bytes.size());
        if (slots[slot] != 0) {
            bytes.advance(start - bytes.size());
            return slots[slot] - 1;
        }
        ends.add(bytes.size());
        slots[slot] = size();
        if (2 * size() > capacity) {
            grow();
        }
        return size() - 1;
    }

    private void grow() {
        capacity *= 2;
        slots = capacity > slots.length ? new int[capacity] : slots;
        Arrays.fill(slots, 0, capacity, 0);
        for (int number = 0; number < size(); number++) {
            slots[slotOf(start(number), start(number + 1))] = number + 1;
        }
    }

    /** The slot of the row that has these bytes, or else the free slot where it belongs. */
    private int slotOf(int from, int to) {
        byte[] all = bytes.array();
        int slot = (int) HASH.hashBytesToLong(all, from, to - from) & (capacity - 1);
        while (slots[slot] != 0 && !Arrays.equals(all, from, to, all, start(slots[slot] - 1), start(slots[slot]))) {
            slot = (slot + 1) & (capacity - 1);
        }
        return slot;
    }
}
