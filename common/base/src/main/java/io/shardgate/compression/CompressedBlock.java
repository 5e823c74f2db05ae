package io.shardgate.compression;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ErrorCode;
import io.shardgate.hash.CityHash;
import java.io.IOException;
import net.jpountz.lz4.LZ4Exception;

/**
 * One of ClickHouse's compressed blocks, as its header describes it. {@link CompressedBlockLayout} has the fields.
 *
 * @param length the bytes of the whole block, with its header
 */
public record CompressedBlock(byte method, int length, int plainLength) {
    public static final int HEADER_BYTES = CompressedBlockLayout.PAYLOAD;

    /** Reads a header, and refuses one that is damaged or claims more than {@code maxBytes}. */
    public static CompressedBlock of(byte[] header, int maxBytes) throws IOException {
        byte method = header[CompressedBlockLayout.METHOD];
        BlockDecodingInputStream.require(
                method == CompressedBlockLayout.METHOD_NONE
                        || method == CompressedBlockLayout.METHOD_LZ4
                        || method == CompressedBlockLayout.METHOD_ZSTD,
                "a block's method is not LZ4, ZSTD or none. For plain data, leave out decompress=1");
        int length = CompressedBlockLayout.METHOD + lengthAt(header, CompressedBlockLayout.COMPRESSED_LENGTH, maxBytes);
        int plainLength = lengthAt(header, CompressedBlockLayout.UNCOMPRESSED_LENGTH, maxBytes);
        BlockDecodingInputStream.require(length >= HEADER_BYTES, "a block is shorter than its header");
        return new CompressedBlock(method, length, plainLength);
    }

    /** Checks the whole block, which starts with its header, and decompresses it. */
    public void decode(byte[] block, byte[] plain) throws IOException {
        CityHash.Checksum given =
                new CityHash.Checksum(LittleEndian.readLong(block, 0), LittleEndian.readLong(block, Long.BYTES));
        if (!given.equals(CompressedBlockLayout.checksum(block, length))) {
            throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception("A compressed block's checksum is wrong. Send it again");
        }
        try {
            BlockDecodingInputStream.require(decompress(block, plain) == plainLength, "a block has the wrong length");
        } catch (LZ4Exception | ZstdException damage) {
            throw new IOException(damage.getMessage(), damage);
        }
    }

    private long decompress(byte[] block, byte[] plain) {
        int payloadLength = length - HEADER_BYTES;
        if (method == CompressedBlockLayout.METHOD_LZ4) {
            return Lz4Blocks.DECOMPRESSOR.decompress(block, HEADER_BYTES, payloadLength, plain, 0, plainLength);
        } else if (method == CompressedBlockLayout.METHOD_ZSTD) {
            return Zstd.decompressByteArray(plain, 0, plainLength, block, HEADER_BYTES, payloadLength);
        }
        System.arraycopy(block, HEADER_BYTES, plain, 0, Math.min(payloadLength, plainLength));
        return payloadLength;
    }

    private static int lengthAt(byte[] header, int at, int maxBytes) {
        int length = LittleEndian.readInt(header, at);
        if (length < 0 || length > maxBytes) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A compressed block is longer than " + maxBytes + " bytes. Compress in smaller blocks");
        }
        return length;
    }
}
