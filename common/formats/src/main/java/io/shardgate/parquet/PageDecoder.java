package io.shardgate.parquet;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.util.Arrays;
import org.apache.parquet.format.Type;

/** Decodes one decompressed page from start to end. It reverses {@link PageBuffer} and {@link PageEncoder}. */
final class PageDecoder {
    /** Spare bytes after the content, so that a long can be read at any of its offsets. */
    static final int PADDING = 2 * Long.BYTES;

    private final byte[] bytes;
    private int at;

    PageDecoder(byte[] padded) {
        bytes = padded;
    }

    long readLittleEndian(int width) {
        at += width;
        return LittleEndian.read(bytes, at - width, width);
    }

    /** Reads the PLAIN encoding. Here and in {@link #deltas}, 32-bit numbers are sign-extended. */
    Column plain(ParquetType type, int count) {
        if (type.physical() == Type.BYTE_ARRAY || type.physical() == Type.FIXED_LEN_BYTE_ARRAY) {
            BytesColumn strings = new BytesColumn(type.length());
            for (int row = 0; row < count; row++) {
                int length = type.length() > 0 ? type.length() : (int) readLittleEndian(Integer.BYTES);
                strings.append(bytes, at, at + length);
                at += length;
            }
            return strings;
        }
        long[] numbers = new long[count];
        switch (type.physical()) {
            case BOOLEAN -> unpack(numbers, 0, count, 1);
            case INT32 -> Arrays.setAll(numbers, row -> (int) readLittleEndian(Integer.BYTES));
            case FLOAT ->
                Arrays.setAll(
                        numbers,
                        row -> Double.doubleToLongBits(Float.intBitsToFloat((int) readLittleEndian(Integer.BYTES))));
            default -> Arrays.setAll(numbers, row -> readLittleEndian(Long.BYTES));
        }
        return new LongColumn(numbers);
    }

    /** Reads the hybrid of RLE and bit-packing. */
    int[] rleHybrid(int width, int count) {
        int[] values = new int[count];
        long[] group = new long[PageEncoder.GROUP];
        for (int next = 0; next < count; ) {
            long head = varint();
            int length = (int) (head >>> 1);
            if ((head & 1) == 0) {
                Arrays.fill(values, next, next + length, (int) readLittleEndian((width + 7) / 8));
                next += length;
                continue;
            }
            for (int groups = length; groups > 0; groups--) {
                unpack(group, 0, group.length, width);
                for (int i = 0; i < group.length && next < count; i++) {
                    values[next++] = (int) group[i];
                }
            }
        }
        return values;
    }

    /** Reads DELTA_BINARY_PACKED. */
    long[] deltas(Type type) {
        int blockSize = (int) varint();
        int miniblocks = (int) varint();
        long[] values = new long[(int) varint()];
        values[0] = zigzag();
        int unusedBits = type == Type.INT32 ? Integer.SIZE : 0;
        for (int next = 1; next < values.length; ) {
            long least = zigzag();
            int widthsAt = at;
            at += miniblocks;
            for (int miniblock = 0; miniblock < miniblocks && next < values.length; miniblock++) {
                int width = bytes[widthsAt + miniblock];
                int end = Math.min(values.length, next + blockSize / miniblocks);
                int start = at;
                unpack(values, next, end, width);
                at = start + blockSize / miniblocks / Byte.SIZE * width;
                for (; next < end; next++) {
                    values[next] = ((values[next - 1] + least + values[next]) << unusedBits) >> unusedBits;
                }
            }
        }
        return values;
    }

    /** Reads DELTA_LENGTH_BYTE_ARRAY. */
    BytesColumn deltaLengthByteArray() {
        long[] lengths = deltas(Type.INT32);
        int[] offsets = new int[lengths.length + 1];
        for (int row = 0; row < lengths.length; row++) {
            offsets[row + 1] = offsets[row] + (int) lengths[row];
        }
        return new BytesColumn(0, Arrays.copyOfRange(bytes, at, at + offsets[lengths.length]), offsets);
    }

    private void unpack(long[] values, int from, int to, int width) {
        long mask = width == 0 ? 0 : -1L >>> (Long.SIZE - width);
        int bit = 0;
        for (int i = from; i < to; i++, bit += width) {
            int first = at + (bit >>> 3);
            int skipped = bit & 7;
            long word = LittleEndian.readLong(bytes, first) >>> skipped;
            if (skipped + width > Long.SIZE) {
                word |= (long) bytes[first + Long.BYTES] << (Long.SIZE - skipped);
            }
            values[i] = word & mask;
        }
        at += (bit + 7) >>> 3;
    }

    private long varint() {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = bytes[at++];
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private long zigzag() {
        long value = varint();
        return (value >>> 1) ^ -(value & 1);
    }
}
