package io.shardgate.parquet;

import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A growable byte buffer with Parquet's number encodings: little-endian, varint, zigzag and bit-packed. */
final class PageBuffer extends OutputStream {
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private byte[] array = new byte[256];
    private int size;

    byte[] array() {
        return array;
    }

    int size() {
        return size;
    }

    void truncate(int size) {
        this.size = size;
    }

    @Override
    public void write(int value) {
        putLittleEndian(value, 1);
    }

    @Override
    public void write(byte[] source, int from, int length) {
        put(source, from, from + length);
    }

    void put(byte[] source, int from, int to) {
        reserve(to - from);
        System.arraycopy(source, from, array, size, to - from);
        size += to - from;
    }

    void putInt(int value) {
        putLittleEndian(value, Integer.BYTES);
    }

    /** Writes the lowest {@code bytes} bytes of the value. */
    void putLittleEndian(long value, int bytes) {
        reserve(Long.BYTES);
        LONGS.set(array, size, value);
        size += bytes;
    }

    void putVarint(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            putLittleEndian(rest | 0x80, 1);
        }
        putLittleEndian(rest, 1);
    }

    void putZigzag(long value) {
        putVarint((value << 1) ^ (value >> 63));
    }

    /** Packs the values into {@code width} bits each, and pads them with zeros to a multiple of eight values. */
    void putPacked(long[] values, int from, int to, int width) {
        int end = size + (to - from + 7) / 8 * width;
        reserve(end - size + Long.BYTES);
        int next = size;
        long word = 0;
        int used = 0;
        for (int i = from; i < to; i++) {
            word |= values[i] << used;
            used += width;
            if (used >= Long.SIZE) {
                LONGS.set(array, next, word);
                next += Long.BYTES;
                used -= Long.SIZE;
                word = used == 0 ? 0 : values[i] >>> (width - used);
            }
        }
        for (; next < end; next += Long.BYTES) {
            LONGS.set(array, next, word);
            word = 0;
        }
        size = end;
    }

    void reserve(int more) {
        if (more > array.length - size) {
            array = Arrays.copyOf(array, Math.max(Math.addExact(size, more), 2 * array.length));
        }
    }
}
