package io.shardgate.node.state;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ShardgateException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes each entry's block IDs to the index. If the disk refuses, they wait here and the entry is applied all the same,
 * so that a replica with a full disk can still follow the entries that free it. Its windows answer nothing meanwhile.
 */
public final class BlockIdIndexer {
    private static final Logger LOG = LoggerFactory.getLogger(BlockIdIndexer.class);

    /** Only a peer's commits can add this many while the windows answer nothing, so the rest can be fetched from it. */
    private static final long MAX_WAITING_BYTES = 8 << 20;

    private final BlockIdIndex ids;
    private final Deque<Write> waiting = new ArrayDeque<>();
    private long waitingBytes;
    private volatile Runnable onGap = () -> {};

    private record Write(Consumer<BlockIdIndex> action, int entryBytes) {}

    BlockIdIndexer(BlockIdIndex ids) {
        this.ids = ids;
    }

    /** Sets who hears that IDs were skipped and must be fetched. The listener must not block. */
    public void onGap(Runnable listener) {
        onGap = listener;
    }

    /** Writes what waits, and throws if the disk still refuses. */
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

    /** Makes the IDs so far last, and throws if the log is still the only place where some of them are. */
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
