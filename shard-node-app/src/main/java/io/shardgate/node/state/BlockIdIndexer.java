package io.shardgate.node.state;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ShardgateException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the block IDs of each log entry to the index. If the write fails, the IDs are buffered here and the entry is
 * still applied, so that a replica with a full disk can follow the entries that free it. Until the buffered IDs are
 * written, the windows that lack them refuse lookups.
 */
public final class BlockIdIndexer {
    private static final Logger LOG = LoggerFactory.getLogger(BlockIdIndexer.class);

    /**
     * Limits the buffer. This replica records no IDs in a window that refuses lookups, so only a peer's commits can
     * fill it, and the IDs that do not fit can later be fetched from that peer.
     */
    private static final long MAX_WAITING_BYTES = 8 << 20;

    private final BlockIdIndex ids;
    private final Deque<Write> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private volatile Runnable onGap = () -> {};

    private record Write(Consumer<BlockIdIndex> action, int entryBytes) {}

    BlockIdIndexer(BlockIdIndex ids) {
        this.ids = ids;
    }

    /** Sets the listener that is told when IDs were skipped and must be fetched from a peer. It must not block. */
    public void onGap(Runnable listener) {
        onGap = listener;
    }

    /** Writes the buffered IDs, and throws if the index still cannot be written. */
    public synchronized void flush() {
        while (!waiting.isEmpty()) {
            waiting.element().action().accept(ids);
            waitingBytes -= waiting.remove().entryBytes();
        }
    }

    BlockIdIndex ids() {
        return ids;
    }

    synchronized void write(Consumer<BlockIdIndex> action, int entryBytes) {
        boolean hasFailedBefore = !waiting.isEmpty();
        if (waitingBytes < MAX_WAITING_BYTES) {
            waiting.add(new Write(action, entryBytes));
            waitingBytes += entryBytes;
        } else {
            reportGap();
        }
        if (!hasFailedBefore) {
            try {
                flush();
            } catch (ShardgateException unwritten) {
                LOG.error("This replica takes no insert that it must deduplicate until its disk is mended", unwritten);
            }
        }
    }

    void reportGap() {
        onGap.run();
    }

    /**
     * Makes all IDs durable before a snapshot lets their entries be deleted. It throws if they cannot be written,
     * unless the buffer has overflowed and a peer must supply them anyway.
     */
    void sync() {
        try {
            flush();
            ids.sync();
        } catch (ShardgateException unwritten) {
            if (!isOverrun()) {
                throw unwritten;
            }
        }
    }

    private synchronized boolean isOverrun() {
        return waitingBytes >= MAX_WAITING_BYTES;
    }
}
