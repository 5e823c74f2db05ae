package io.shardgate.http.connector;

import io.shardgate.io.DirectBufferPool;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a large body from a socket in fewer calls than Tomcat's 8 KiB at a time. The buffer is borrowed only while it
 * has unread bytes, so an idle connection holds none. Any thread may close the connection, hence the lock.
 */
final class ReadAhead {
    private static final int BYTES = 128 << 10;

    private @Nullable ByteBuffer unread;
    private boolean isMoreLikely;

    synchronized boolean hasUnread() {
        return unread != null;
    }

    /** @param socket one that never blocks */
    synchronized int read(ReadableByteChannel socket, ByteBuffer target) throws IOException {
        if (unread == null && isMoreLikely) {
            fill(socket);
        }
        int count = unread == null ? socket.read(target) : move(unread, target);
        isMoreLikely = !target.hasRemaining();
        return count;
    }

    synchronized void discard() {
        if (unread != null) {
            DirectBufferPool.release(List.of(unread));
            unread = null;
        }
    }

    private void fill(ReadableByteChannel socket) throws IOException {
        ByteBuffer buffer = DirectBufferPool.borrow();
        if (buffer == null) {
            return;
        }
        try {
            if (socket.read(buffer.limit(BYTES)) > 0) {
                unread = buffer.flip();
            }
        } finally {
            if (unread == null) {
                DirectBufferPool.release(List.of(buffer));
            }
        }
    }

    private int move(ByteBuffer source, ByteBuffer target) {
        int count = Math.min(source.remaining(), target.remaining());
        target.put(source.slice(source.position(), count));
        source.position(source.position() + count);
        if (!source.hasRemaining()) {
            discard();
        }
        return count;
    }
}
