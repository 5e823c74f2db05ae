package io.shardgate.compression;

import io.shardgate.concurrent.MemoryBudget;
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
        CompressedBlock block = CompressedBlock.of(header, MAX_BLOCK_BYTES);
        ensureCapacity(Math.max(block.length(), block.plainLength()));
        System.arraycopy(header, 0, compressed, 0, header.length);
        readFully(compressed, header.length, block.length() - header.length);
        block.decode(compressed, plain);
        position = 0;
        limit = block.plainLength();
        return true;
    }
}
