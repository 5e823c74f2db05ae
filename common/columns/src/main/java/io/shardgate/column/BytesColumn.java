package io.shardgate.column;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.binary.LittleEndian;
import java.util.Arrays;
import java.util.List;

/**
 * A column of byte strings, stored end to end in one array. Row {@code i} is the range from {@code offsets[i]} to
 * {@code offsets[i + 1]}.
 */
public final class BytesColumn implements Column {
    private static final int SHORT_BYTES = 2 * Long.BYTES;

    private final int fixedWidth;
    private byte[] bytes;
    private int[] offsets;
    private int size;

    /** @param fixedWidth the length of every value, or 0 if they vary */
    public BytesColumn(int fixedWidth) {
        this.fixedWidth = fixedWidth;
        bytes = new byte[64];
        offsets = new int[17];
    }

    /** Wraps the arrays without copying them. The first offset must be 0. */
    public BytesColumn(int fixedWidth, byte[] bytes, int[] offsets) {
        this.fixedWidth = fixedWidth;
        this.bytes = bytes;
        this.offsets = offsets;
        size = offsets.length - 1;
    }

    public int fixedWidth() {
        return fixedWidth;
    }

    /** The backing array, which an append may replace. */
    public byte[] bytes() {
        return bytes;
    }

    /** The backing array of offsets. Only its first {@code size() + 1} entries are valid. */
    public int[] offsets() {
        return offsets;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    public int length(int row) {
        return offsets[row + 1] - offsets[row];
    }

    /** Decodes a value as UTF-8. This allocates, so the insert path must not call it for each row. */
    public String getString(int row) {
        return new String(bytes, start(row), length(row), UTF_8);
    }

    public void append(byte[] source, int from, int to) {
        int start = beginValue(to - from);
        copy(source, from, bytes, start, to - from);
        endValue(start + to - from);
    }

    public void append(String value) {
        byte[] encoded = value.getBytes(UTF_8);
        append(encoded, 0, encoded.length);
    }

    /** Makes room for a value that the caller writes into {@link #bytes()}, and returns where it starts. */
    public int beginValue(int maxLength) {
        int start = offsets[size];
        if (start + maxLength > bytes.length) {
            bytes = Arrays.copyOf(bytes, ArrayGrowth.grown(bytes.length, Math.addExact(start, maxLength)));
        }
        return start;
    }

    /** Ends the value that {@link #beginValue} started. {@code end} is the offset just after its last byte. */
    public void endValue(int end) {
        reserveRows(1);
        offsets[++size] = end;
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long byteSize() {
        return offsets[size] + (long) Integer.BYTES * size;
    }

    @Override
    public void reserveFor(List<Column> sources) {
        reserveRows(sources.stream().mapToInt(Column::size).sum());
        beginValue(Math.toIntExact(sources.stream()
                .mapToLong(source -> ((BytesColumn) source).start(source.size()))
                .sum()));
    }

    @Override
    public void appendZero() {
        int start = beginValue(fixedWidth);
        Arrays.fill(bytes, start, start + fixedWidth, (byte) 0);
        endValue(start + fixedWidth);
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        BytesColumn other = (BytesColumn) source;
        int length = other.offsets[to] - other.offsets[from];
        int start = beginValue(length);
        System.arraycopy(other.bytes, other.offsets[from], bytes, start, length);
        reserveRows(to - from);
        int shift = start - other.offsets[from];
        for (int row = from; row < to; row++) {
            offsets[++size] = other.offsets[row + 1] + shift;
        }
    }

    @Override
    public BytesColumn gather(int[] rows, int from, int to) {
        int[] gatheredOffsets = new int[to - from + 1];
        for (int i = from; i < to; i++) {
            gatheredOffsets[i - from + 1] = Math.addExact(gatheredOffsets[i - from], length(rows[i]));
        }
        byte[] gathered = new byte[gatheredOffsets[to - from]];
        for (int i = from; i < to; i++) {
            int start = gatheredOffsets[i - from];
            copy(bytes, offsets[rows[i]], gathered, start, gatheredOffsets[i - from + 1] - start);
        }
        return new BytesColumn(fixedWidth, gathered, gatheredOffsets);
    }

    @Override
    public void truncate(int size) {
        this.size = size;
    }

    private void reserveRows(int more) {
        if (size + more >= offsets.length) {
            offsets = Arrays.copyOf(offsets, ArrayGrowth.grown(offsets.length, size + more + 1));
        }
    }

    /**
     * Copies one value, and may overwrite up to 63 bytes after it in the target. Most values are so short that two word
     * copies cost less than a call to {@code System.arraycopy}.
     */
    private static void copy(byte[] source, int from, byte[] target, int to, int length) {
        if (length <= SHORT_BYTES && from <= source.length - SHORT_BYTES && to <= target.length - SHORT_BYTES) {
            long second = LittleEndian.readLong(source, from + Long.BYTES);
            LittleEndian.writeLong(target, to, LittleEndian.readLong(source, from));
            LittleEndian.writeLong(target, to + Long.BYTES, second);
        } else {
            // The length is rounded up to a multiple of 64, which makes the branches inside arraycopy predictable.
            int room = Math.min(source.length - from, target.length - to);
            System.arraycopy(source, from, target, to, Math.max(length, Math.min((length + 63) & -64, room)));
        }
    }
}
