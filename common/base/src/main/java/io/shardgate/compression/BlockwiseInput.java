package io.shardgate.compression;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.io.BulkInputStream;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;

/** An encoding that is decoded a whole block at a time, in buffers that the memory budget lends when they are large. */
abstract class BlockwiseInput extends BulkInputStream {

    private static final byte[] EMPTY = {};

    final InputStream source;
    byte[] packed = EMPTY;
    byte[] plain = EMPTY;

    // The bytes of plain that are still to be read.
    int position;
    int limit;

    private final MemoryBudget memory;
    private MemoryBudget.Reservation reservation = () -> {};

    BlockwiseInput(InputStream source, MemoryBudget memory) {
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
    final void makeRoom(int bytes) {
        if (bytes > plain.length) {
            release();
            // The slack spares a new reservation for each block that is a little longer than the last.
            int room = bytes + bytes / 8;
            reservation = memory.reserve(2L * room);
            packed = new byte[room];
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

    static void require(boolean condition, String otherwise) throws IOException {
        if (!condition) {
            throw new IOException(otherwise);
        }
    }

    private void release() {
        packed = EMPTY;
        plain = EMPTY;
        reservation.close();
        reservation = () -> {};
    }
}
