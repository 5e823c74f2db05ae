package io.shardgate.compression;

import io.shardgate.hash.CityHash;

/**
 * The offsets of the fields in one of ClickHouse's compressed blocks. Numbers are little-endian. In order, a block has:
 *
 * <ul>
 *   <li>the CityHash128 of all that follows;
 *   <li>one byte for the compression method;
 *   <li>the compressed length, counted from the method byte;
 *   <li>the uncompressed length;
 *   <li>the payload.
 * </ul>
 */
final class CompressedBlockLayout {
    static final int METHOD = 16;
    static final int COMPRESSED_LENGTH = METHOD + 1;
    static final int UNCOMPRESSED_LENGTH = COMPRESSED_LENGTH + Integer.BYTES;
    static final int PAYLOAD = UNCOMPRESSED_LENGTH + Integer.BYTES;

    static final byte METHOD_NONE = 0x02;
    static final byte METHOD_LZ4 = (byte) 0x82;
    static final byte METHOD_ZSTD = (byte) 0x90;

    private CompressedBlockLayout() {}

    static CityHash.Checksum checksum(byte[] block, int end) {
        return CityHash.hash128(block, METHOD, end - METHOD);
    }
}
