package io.shardgate.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.shardgate.column.BytesColumn;

/** A growing byte array in which text is built, like a {@code StringBuilder} for UTF-8. */
public final class TextBuffer {
    private final BytesColumn storage;
    private final int start;
    private byte[] bytes;
    private int end;

    public TextBuffer() {
        this(new BytesColumn(0));
    }

    /** Creates a buffer that builds the column's next value directly in the column's array. */
    TextBuffer(BytesColumn storage) {
        this.storage = storage;
        start = storage.beginValue(0);
        bytes = storage.bytes();
        end = start;
    }

    /** The backing array, which an append may replace. */
    public byte[] bytes() {
        return bytes;
    }

    /** The offset at which the text ends in {@link #bytes()}. */
    public int end() {
        return end;
    }

    public void clear() {
        end = start;
    }

    /** Drops the text from this offset on. */
    public void truncate(int offset) {
        end = offset;
    }

    /** Adds bytes for the caller to fill in {@link #bytes()}, and returns the offset of the first. */
    public int extend(int count) {
        reserve(count);
        end += count;
        return end - count;
    }

    /** Appends one byte. */
    public TextBuffer append(int value) {
        reserve(1);
        bytes[end++] = (byte) value;
        return this;
    }

    public TextBuffer append(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, bytes, end, to - from);
        end += to - from;
        return this;
    }

    public TextBuffer append(byte[] source) {
        return append(source, 0, source.length);
    }

    public TextBuffer append(String text) {
        return append(text.getBytes(UTF_8));
    }

    /** Appends an unsigned number, padded with leading zeros to at least {@code width} digits. */
    public TextBuffer appendDigits(long value, int width) {
        long tens = Long.divideUnsigned(value, 10);
        int digits = 1;
        for (long rest = tens; rest > 0; rest /= 10) {
            digits++;
        }
        digits = Math.max(digits, width);
        reserve(digits);
        bytes[end + digits - 1] = (byte) ('0' + value - tens * 10);
        for (int i = end + digits - 2; i >= end; i--, tens /= 10) {
            bytes[i] = (byte) ('0' + tens % 10);
        }
        end += digits;
        return this;
    }

    public TextBuffer appendNumber(long value) {
        return value < 0 ? append('-').appendDigits(-value, 1) : appendDigits(value, 1);
    }

    @Override
    public String toString() {
        return new String(bytes, start, end - start, UTF_8);
    }

    private void reserve(int more) {
        if (more > bytes.length - end) {
            storage.beginValue(Math.addExact(end - start, more));
            bytes = storage.bytes();
        }
    }
}
