package io.shardgate.hash;

import io.shardgate.binary.LittleEndian;

/**
 * SipHash-2-4 with a key of zeros, as in ClickHouse's {@code sipHash64}. An instance is reusable but not thread-safe.
 */
public final class SipHash implements ByteHasher {
    private long v0;
    private long v1;
    private long v2;
    private long v3;

    @Override
    public long hash(byte[] bytes, int offset, int length) {
        v0 = 0x736f6d6570736575L;
        v1 = 0x646f72616e646f6dL;
        v2 = 0x6c7967656e657261L;
        v3 = 0x7465646279746573L;
        int end = offset + length;
        int at = offset;
        for (; end - at >= Long.BYTES; at += Long.BYTES) {
            absorb(LittleEndian.readLong(bytes, at));
        }
        absorb(LittleEndian.read(bytes, at, end - at) | (long) length << 56);
        v2 ^= 0xFF;
        rounds(4);
        return v0 ^ v1 ^ v2 ^ v3;
    }

    /** The second half of ClickHouse's {@code sipHash128} of the bytes that were hashed last. XORed with their hash, it gives the first half. */
    public long secondHalf() {
        return v2 ^ v3;
    }

    private void absorb(long word) {
        v3 ^= word;
        rounds(2);
        v0 ^= word;
    }

    private void rounds(int count) {
        for (int i = 0; i < count; i++) {
            v0 += v1;
            v2 += v3;
            v1 = Long.rotateLeft(v1, 13) ^ v0;
            v3 = Long.rotateLeft(v3, 16) ^ v2;
            v2 += v1;
            v0 = Long.rotateLeft(v0, 32) + v3;
            v1 = Long.rotateLeft(v1, 17) ^ v2;
            v3 = Long.rotateLeft(v3, 21) ^ v0;
            v2 = Long.rotateLeft(v2, 32);
        }
    }
}
