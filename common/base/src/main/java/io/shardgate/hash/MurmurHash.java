package io.shardgate.hash;

import io.shardgate.binary.LittleEndian;

/** The MurmurHash variants that hash4j lacks, or for which it allocates an object with each result. */
public final class MurmurHash {
    private static final long C1 = 0x87c37b91114253d5L;
    private static final long C2 = 0x4cf5ad432745937fL;

    private MurmurHash() {}

    public static long murmur2Hash32(byte[] bytes, int offset, int length, int seed) {
        int multiplier = 0x5bd1e995;
        int end = offset + length;
        int hash = seed ^ length;
        int at = offset;
        for (; end - at >= Integer.BYTES; at += Integer.BYTES) {
            int word = LittleEndian.readInt(bytes, at) * multiplier;
            hash = (hash * multiplier) ^ ((word ^ (word >>> 24)) * multiplier);
        }
        if (at < end) {
            hash = (hash ^ (int) LittleEndian.read(bytes, at, end - at)) * multiplier;
        }
        hash = (hash ^ (hash >>> 13)) * multiplier;
        return Integer.toUnsignedLong(hash ^ (hash >>> 15));
    }

    public static long murmur2Hash64(byte[] bytes, int offset, int length) {
        long multiplier = 0xc6a4a7935bd1e995L;
        int end = offset + length;
        long hash = length * multiplier;
        int at = offset;
        for (; end - at >= Long.BYTES; at += Long.BYTES) {
            long word = LittleEndian.readLong(bytes, at) * multiplier;
            hash = (hash ^ ((word ^ (word >>> 47)) * multiplier)) * multiplier;
        }
        if (at < end) {
            hash = (hash ^ LittleEndian.read(bytes, at, end - at)) * multiplier;
        }
        hash = (hash ^ (hash >>> 47)) * multiplier;
        return hash ^ (hash >>> 47);
    }

    /** The XOR of the two halves of MurmurHash3's 128-bit hash, as in ClickHouse's {@code murmurHash3_64}. */
    public static long murmur3Hash64(byte[] bytes, int offset, int length) {
        int end = offset + length;
        long low = 0;
        long high = 0;
        int at = offset;
        for (; end - at >= 16; at += 16) {
            low = (Long.rotateLeft(low ^ scrambleLow(LittleEndian.readLong(bytes, at)), 27) + high) * 5 + 0x52dce729;
            high = (Long.rotateLeft(high ^ scrambleHigh(LittleEndian.readLong(bytes, at + 8)), 31) + low) * 5
                    + 0x38495ab5;
        }
        low ^= scrambleLow(LittleEndian.read(bytes, at, Math.min(8, end - at))) ^ length;
        high ^= scrambleHigh(LittleEndian.read(bytes, at + 8, Math.max(0, end - at - 8))) ^ length;
        low += high;
        high = fmix64(high + low);
        low = fmix64(low) + high;
        return low ^ (high + low);
    }

    /** MurmurHash3's finalizer: a permutation in which each input bit affects every output bit. */
    public static long fmix64(long word) {
        long mixed = (word ^ (word >>> 33)) * 0xff51afd7ed558ccdL;
        mixed = (mixed ^ (mixed >>> 33)) * 0xc4ceb9fe1a85ec53L;
        return mixed ^ (mixed >>> 33);
    }

    private static long scrambleLow(long word) {
        return Long.rotateLeft(word * C1, 31) * C2;
    }

    private static long scrambleHigh(long word) {
        return Long.rotateLeft(word * C2, 33) * C1;
    }
}
