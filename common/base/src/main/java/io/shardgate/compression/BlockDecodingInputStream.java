package io.shardgate.compression;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.io.BulkInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/**
 * The base of the decompressors that decode a whole block at a time. Their buffers are reserved from the memory budget.
 */
abstract class BlockDecodingInputStream extends BulkInputStream {

    private static final byte[] EMPTY = {};

    final InputStream source;
    byte[] compressed = EMPTY;
    byte[] plain = EMPTY;

    // The range of plain that has been decoded but not yet read.
    int position;
    int limit;

    private final MemoryBudget memory;
    private MemoryBudget.Reservation reservation = () -> {};

    BlockDecodingInputStream(InputStream source, MemoryBudget memory) {
        this.source = new BufferedInputStream(source);
        this.memory = memory;
    }

    /** Decodes the next block, which may be empty, or returns false at the end. */
    abstract boolean decodeBlock() throws IOException;

    @Override
    public final int read(byte[] into, int offset, int length) throws IOException {
        while (position == limit) {
            if (!decodeBlock()) {
                release();
                return -1;
            }
        }
        int count = Math.min(length, limit - position);
        System.arraycopy(plain, position, into, offset, count);
        position += count;
        return count;
    }

    @Override
    public final void close() throws IOException {
        release();
        source.close();
    }

    /** Makes both buffers at least this long. Their contents may be lost. */
    final void ensureCapacity(int bytes) {
        if (bytes > plain.length) {
            release();
            // The extra eighth avoids a new reservation for each block that is a little longer than the last.
            int room = bytes + bytes / 8;
            reservation = memory.reserve(2L * room);
            compressed = new byte[room];
            plain = new byte[room];
        }
    }

    final boolean hasMore() throws IOException {
        source.mark(1);
        boolean more = source.read() >= 0;
        source.reset();
        return more;
    }

    final void readFully(byte[] into, int offset, int length) throws IOException {
        if (source.readNBytes(into, offset, length) < length) {
            throw new EOFException("it ends too early");
        }
    }

    static void require(boolean condition, String problem) throws IOException {
        if (!condition) {
            throw new IOException(problem);
        }
    }

    private void release() {
        compressed = EMPTY;
        plain = EMPTY;
        reservation.close();
        reservation = () -> {};
    }
}
