package io.shardgate.column;

import java.util.Arrays;
import java.util.List;

/**
 * A column of values of up to eight bytes. Each is held as a {@code long} whatever its type's width, so that one loop
 * serves all such types.
 */
public final class LongColumn implements Column {
    private long[] values;
    private int size;

    public LongColumn() {
        values = new long[16];
    }

    /** Wraps the array without copying it. */
    public LongColumn(long[] values) {
        this.values = values;
        size = values.length;
    }

    /** The backing array, which may be longer than {@link #size()}. */
    public long[] values() {
        return values;
    }

    public long get(int row) {
        return values[row];
    }

    public double getDouble(int row) {
        return Double.longBitsToDouble(values[row]);
    }

    public void append(long value) {
        reserve(1);
        values[size++] = value;
    }

    /** Adds rows for the caller to fill in {@link #values()}, and returns the index of the first. */
    public int extend(int rows) {
        reserve(rows);
        size += rows;
        return size - rows;
    }

    public void appendDouble(double value) {
        append(Double.doubleToLongBits(value));
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long byteSize() {
        return (long) Long.BYTES * size;
    }

    @Override
    public void reserveTimes(int times) {
        reserve(Math.multiplyExact(size, times));
    }

    @Override
    public void appendZero() {
        append(0);
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        reserve(to - from);
        System.arraycopy(((LongColumn) source).values, from, values, size, to - from);
        size += to - from;
    }

    @Override
    public LongColumn gather(int[] rows, int from, int to) {
        long[] gathered = new long[to - from];
        for (int i = from; i < to; i++) {
            gathered[i - from] = values[rows[i]];
        }
        return new LongColumn(gathered);
    }

    @Override
    public LongColumn concat(List<ColumnRange> ranges) {
        long[] joined = new long[ColumnRange.rowsOf(ranges)];
        int next = 0;
        for (ColumnRange range : ranges) {
            System.arraycopy(((LongColumn) range.column()).values, range.from(), joined, next, range.rows());
            next += range.rows();
        }
        return new LongColumn(joined);
    }

    @Override
    public LongColumn dictionaryEncoded() {
        return this;
    }

    @Override
    public void truncate(int size) {
        this.size = size;
    }

    private void reserve(int more) {
        if (size + more > values.length) {
            values = Arrays.copyOf(values, ArrayGrowth.grown(values.length, size + more));
        }
    }
}
