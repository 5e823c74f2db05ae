package io.shardgate.node.state;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.CommitLog;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes the copy of a commit log that a node keeps on its own disk, and from which it restarts. A failed write never
 * throws, because a node with a full disk must still follow the log. It leaves a gap, which a later snapshot covers.
 */
final class LocalLogCopy {
    private static final Logger LOG = LoggerFactory.getLogger(LocalLogCopy.class);

    /** Taking a snapshot holds up commits, so a disk that stays full is tried only this often. */
    private static final Duration REPAIR_INTERVAL = Duration.ofSeconds(10);

    private final CommitLog copy;

    /** The position after the last entry that could not be copied. */
    private final AtomicLong gapEnd = new AtomicLong();

    private volatile long compactedTo;
    private Deadline nextRepair = Deadline.after(Duration.ZERO);

    LocalLogCopy(CommitLog copy) {
        this.copy = copy;
    }

    void append(long position, byte[] entry) {
        try {
            copy.append(position, entry);
        } catch (ShardgateException unwritten) {
            LOG.debug("The copy of the log has a gap", unwritten);
            gapEnd.accumulateAndGet(position + 1, Math::max);
        }
    }

    /** Stores the snapshot in place of the entries that it covers, unless a later one has been stored. */
    synchronized void compact(CommitLog.Snapshot snapshot) {
        try {
            if (snapshot.position() > compactedTo) {
                copy.compact(snapshot);
                compactedTo = snapshot.position();
            }
        } catch (ShardgateException unwritten) {
            LOG.warn("A snapshot cannot be kept on this node for now. {}", unwritten.message());
            gapEnd.accumulateAndGet(snapshot.position(), Math::max);
        }
    }

    boolean hasGap() {
        return gapEnd.get() > compactedTo;
    }

    /** Returns false if the last try to cover a gap with a snapshot is too recent. Only one thread may call this. */
    boolean tryStartRepair() {
        if (!nextRepair.hasPassed()) {
            return false;
        }
        nextRepair = Deadline.after(REPAIR_INTERVAL);
        return true;
    }
}
