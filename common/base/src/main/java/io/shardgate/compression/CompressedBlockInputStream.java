package io.shardgate.compression;

import com.github.luben.zstd.Zstd;
import io.shardgate.binary.LittleEndian;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.hash.CityHash;
import java.io.IOException;
import java.io.InputStream;

/** Decompresses ClickHouse's compressed blocks, which {@link CompressedBlockLayout} describes. */
final class CompressedBlockInputStream extends BlockDecodingInputStream {
    private static final int MAX_BLOCK_BYTES = 16 << 20;

    private final byte[] header = new byte[CompressedBlockLayout.PAYLOAD];

    CompressedBlockInputStream(InputStream source, MemoryBudget memory) {
        super(source, memory);
    }

    @Override
    boolean decodeBlock() throws IOException {
        if (!hasMore()) {
            return false;
        }
        readFully(header, 0, header.length);
        byte method = header[CompressedBlockLayout.METHOD];
        require(
                method == CompressedBlockLayout.METHOD_NONE
                        || method == CompressedBlockLayout.METHOD_LZ4
                        || method == CompressedBlockLayout.METHOD_ZSTD,
                "a block's method is not LZ4, ZSTD or none. For plain data, leave out decompress=1");
        int end = CompressedBlockLayout.METHOD + length(CompressedBlockLayout.COMPRESSED_LENGTH);
        int plainLength = length(CompressedBlockLayout.UNCOMPRESSED_LENGTH);
        require(end >= header.length, "a block is shorter than its header");
        ensureCapacity(Math.max(end, plainLength));
        System.arraycopy(header, 0, compressed, 0, header.length);
        readFully(compressed, header.length, end - header.length);
        CityHash.Checksum given =
                new CityHash.Checksum(LittleEndian.readLong(header, 0), LittleEndian.readLong(header, Long.BYTES));
        if (!given.equals(CompressedBlockLayout.checksum(compressed, end))) {
            throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception("A compressed block's checksum is wrong. Send it again");
        }
        require(decompress(method, end - header.length, plainLength) == plainLength, "a block has the wrong length");
        position = 0;
        limit = plainLength;
        return true;
    }

    private long decompress(byte method, int payloadLength, int plainLength) {
        if (method == CompressedBlockLayout.METHOD_LZ4) {
            return Lz4Blocks.DECOMPRESSOR.decompress(
                    compressed, CompressedBlockLayout.PAYLOAD, payloadLength, plain, 0, plainLength);
        } else if (method == CompressedBlockLayout.METHOD_ZSTD) {
            return Zstd.decompressByteArray(
                    plain, 0, plainLength, compressed, CompressedBlockLayout.PAYLOAD, payloadLength);
        }
        System.arraycopy(compressed, CompressedBlockLayout.PAYLOAD, plain, 0, payloadLength);
        return payloadLength;
    }

    private int length(int at) {
        int length = LittleEndian.readInt(header, at);
        if (length < 0 || length > MAX_BLOCK_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A compressed block is longer than " + MAX_BLOCK_BYTES + " bytes. Compress in smaller blocks");
        }
        return length;
    }
}
