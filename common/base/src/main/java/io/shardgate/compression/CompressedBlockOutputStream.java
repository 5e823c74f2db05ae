package io.shardgate.compression;

import com.github.luben.zstd.Zstd;
import io.shardgate.binary.LittleEndian;
import io.shardgate.hash.CityHash;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;

/** Writes ClickHouse's compressed blocks. Each write ends a block, so callers put a buffer in front of it. */
public final class CompressedBlockOutputStream extends FilterOutputStream {
    static final int BLOCK_BYTES = 64 << 10;

    private final byte method;
    private byte[] block = {};

    private CompressedBlockOutputStream(OutputStream out, byte method) {
        super(out);
        this.method = method;
    }

    public static OutputStream lz4(OutputStream out) {
        return new CompressedBlockOutputStream(out, CompressedBlockLayout.METHOD_LZ4);
    }

    public static OutputStream zstd(OutputStream out) {
        return new CompressedBlockOutputStream(out, CompressedBlockLayout.METHOD_ZSTD);
    }

    @Override
    public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; done += BLOCK_BYTES) {
            int plainLength = Math.min(BLOCK_BYTES, length - done);
            int end = CompressedBlockLayout.PAYLOAD + compress(bytes, offset + done, plainLength);
            block[CompressedBlockLayout.METHOD] = method;
            LittleEndian.writeInt(block, CompressedBlockLayout.COMPRESSED_LENGTH, end - CompressedBlockLayout.METHOD);
            LittleEndian.writeInt(block, CompressedBlockLayout.UNCOMPRESSED_LENGTH, plainLength);
            CityHash.Checksum checksum = CompressedBlockLayout.checksum(block, end);
            LittleEndian.writeLong(block, 0, checksum.low());
            LittleEndian.writeLong(block, Long.BYTES, checksum.high());
            out.write(block, 0, end);
        }
    }

    private int compress(byte[] bytes, int offset, int length) {
        boolean isLz4 = method == CompressedBlockLayout.METHOD_LZ4;
        int room = isLz4 ? Lz4Blocks.COMPRESSOR.maxCompressedLength(length) : (int) Zstd.compressBound(length);
        if (block.length < CompressedBlockLayout.PAYLOAD + room) {
            block = new byte[CompressedBlockLayout.PAYLOAD + room];
        }
        return isLz4
                ? Lz4Blocks.COMPRESSOR.compress(bytes, offset, length, block, CompressedBlockLayout.PAYLOAD)
                : (int) Zstd.compressByteArray(block, CompressedBlockLayout.PAYLOAD, room, bytes, offset, length, 1);
    }
}
