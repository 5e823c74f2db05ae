package io.shardgate.compression;

import io.shardgate.binary.LittleEndian;
import io.shardgate.hash.CityHash;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes ClickHouse's compressed blocks with LZ4. Each write ends a block, so callers put a buffer in front of it. */
final class CompressedBlockOutputStream extends FilterOutputStream {
    static final int BLOCK_BYTES = 64 << 10;

    private final byte[] block =
            new byte[CompressedBlockLayout.PAYLOAD + Lz4Blocks.COMPRESSOR.maxCompressedLength(BLOCK_BYTES)];

    CompressedBlockOutputStream(OutputStream out) {
        super(out);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += BLOCK_BYTES) {
            int plainLength = Math.min(BLOCK_BYTES, length - done);
            int end = CompressedBlockLayout.PAYLOAD
                    + Lz4Blocks.COMPRESSOR.compress(
                            bytes, offset + done, plainLength, block, CompressedBlockLayout.PAYLOAD);
            block[CompressedBlockLayout.METHOD] = CompressedBlockLayout.METHOD_LZ4;
            LittleEndian.writeInt(block, CompressedBlockLayout.COMPRESSED_LENGTH, end - CompressedBlockLayout.METHOD);
            LittleEndian.writeInt(block, CompressedBlockLayout.UNCOMPRESSED_LENGTH, plainLength);
            CityHash.Checksum checksum = CompressedBlockLayout.checksum(block, end);
            LittleEndian.writeLong(block, 0, checksum.low());
            LittleEndian.writeLong(block, Long.BYTES, checksum.high());
            out.write(block, 0, end);
        }
    }
}
