package io.shardgate.binary;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Reads and writes little-endian integers in byte arrays. */
public final class LittleEndian {
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private LittleEndian() {}

    public static int readInt(byte[] bytes, int at) {
        return (int) INT.get(bytes, at);
    }

    public static long readUnsignedInt(byte[] bytes, int at) {
        return Integer.toUnsignedLong(readInt(bytes, at));
    }

    public static long readLong(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    /** Reads an unsigned number that is {@code width} bytes wide, from 0 to 8. */
    public static long read(byte[] bytes, int at, int width) {
        if (at + Long.BYTES > bytes.length) {
            return readAtEnd(bytes, at, width);
        }
        // The mask takes two shifts because Java ignores a shift by 64, and a branch on the width would be
        // mispredicted.
        return readLong(bytes, at) & ~(-1L << (4 * width) << (4 * width));
    }

    private static long readAtEnd(byte[] bytes, int at, int width) {
        long value = 0;
        for (int i = 0; i < width; i++) {
            value |= (bytes[at + i] & 0xFFL) << (Byte.SIZE * i);
        }
        return value;
    }

    public static void writeInt(byte[] bytes, int at, int value) {
        INT.set(bytes, at, value);
    }

    public static void writeLong(byte[] bytes, int at, long value) {
        LONG.set(bytes, at, value);
    }
}
