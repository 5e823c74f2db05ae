package io.shardgate.io;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A bounded pool of direct buffers of 1 MiB, in which a {@link Spool} keeps its bytes before it falls back to a file.
 * Spooling a body of megabytes through the page cache costs half as much CPU as parsing it.
 */
final class DirectBufferPool {
    static final int BUFFER_BYTES = 1 << 20;

    private static final Deque<ByteBuffer> FREE = new ArrayDeque<>();
    private static long unallocated = Math.min(256, Runtime.getRuntime().maxMemory() / 8 / BUFFER_BYTES);

    private DirectBufferPool() {}

    /** Returns a cleared buffer, which may still hold an earlier borrower's bytes, or null if none is free. */
    static synchronized @Nullable ByteBuffer borrow() {
        if (FREE.isEmpty() && unallocated > 0) {
            unallocated--;
            return ByteBuffer.allocateDirect(BUFFER_BYTES);
        }
        return FREE.poll();
    }

    static synchronized void release(List<ByteBuffer> buffers) {
        buffers.forEach(buffer -> FREE.push(buffer.clear()));
    }
}
