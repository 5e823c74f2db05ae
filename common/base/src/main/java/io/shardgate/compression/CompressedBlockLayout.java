package io.shardgate.compression;

import io.shardgate.hash.CityHash;

/**
 * A block of ClickHouse's compression: the CityHash128 of all that follows, a method byte, the length from that byte
 * on, the plain length, and the payload. Numbers are little-endian.
 */
final class CompressedBlockLayout {
    static final int METHOD = 16;
    static final int PACKED_LENGTH = METHOD + 1;
    static final int PLAIN_LENGTH = PACKED_LENGTH + Integer.BYTES;
    static final int PAYLOAD = PLAIN_LENGTH + Integer.BYTES;

    static final byte METHOD_NONE = 0x02;
    static final byte METHOD_LZ4 = (byte) 0x82;
    static final byte METHOD_ZSTD = (byte) 0x90;

    private CompressedBlockLayout() {}

    static CityHash.Checksum checksum(byte[] block, int end) {
        return CityHash.hash128(block, METHOD, end - METHOD);
    }
}
