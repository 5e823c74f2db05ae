package io.shardgate.binary;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Integers inside byte arrays. They are little-endian unless the name says otherwise. */
public final class ByteWords {
    private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    private ByteWords() {}

    public static long get(byte[] bytes, int at) {
        return (long) LONG.get(bytes, at);
    }

    public static long getBigEndian(byte[] bytes, int at) {
        return Long.reverseBytes(get(bytes, at));
    }

    public static long getUnsignedInt(byte[] bytes, int at) {
        return Integer.toUnsignedLong((int) INT.get(bytes, at));
    }

    /** Up to eight bytes, or none. */
    public static long getPartial(byte[] bytes, int from, int to) {
        long word = 0;
        for (int at = to - 1; at >= from; at--) {
            word = word << Byte.SIZE | (bytes[at] & 0xFF);
        }
        return word;
    }

    public static void put(byte[] bytes, int at, long word) {
        LONG.set(bytes, at, word);
    }

    public static void putBigEndian(byte[] bytes, int at, long word) {
        put(bytes, at, Long.reverseBytes(word));
    }
}
