package io.shardgate.binary;

/** Reads and writes big-endian integers in byte arrays, such as the halves of a UUID or an IPv6 address. */
public final class BigEndian {
    private BigEndian() {}

    public static long readLong(byte[] bytes, int at) {
        return Long.reverseBytes(LittleEndian.readLong(bytes, at));
    }

    public static void writeLong(byte[] bytes, int at, long value) {
        LittleEndian.writeLong(bytes, at, Long.reverseBytes(value));
    }
}
