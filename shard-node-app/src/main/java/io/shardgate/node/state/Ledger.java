package io.shardgate.node.state;

import io.shardgate.binary.Checksum;
import io.shardgate.cluster.Keeper;
import io.shardgate.dedup.IdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.Log;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A log, and the state that follows from it.
 *
 * <p>Only the holder of the turn talks to the log and changes the state, so it may read the state freely. Everyone else
 * reads under the ledger's monitor, which is never held across a call to the log: a dead ZooKeeper blocks no reader.
 */
public final class Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    /** Entries carry block IDs, so under load their size must bound the log, and not only their number. */
    private static final long ENOUGH_BYTES = 4 << 20;

    private final Log log;
    private final Log onDisk;
    private final Indexer indexer;
    private final PartListener listener;
    private final Clock clock;
    private final Lock turn = new ReentrantLock(true);
    private final Object compaction = new Object();
    private State state = new State();
    private long entriesSinceSnapshot;
    private long bytesSinceSnapshot;
    private long snapshotBytes;
    private long compactedTo;
    private volatile @Nullable ShardgateException fault;

    /** Decides on the next entry. It may be asked again, if another writer's entry got in first. */
    @FunctionalInterface
    public interface Author {
        /** @param now a time that the entry can have */
        Optional<Entry> write(State state, long now);
    }

    /** @param onDisk the log itself if it is this node's own, else a copy of it, from which the node starts */
    public Ledger(Log log, Log onDisk, IdIndex ids, PartListener listener, Clock clock) {
        indexer = new Indexer(ids);
        this.log = log;
        this.onDisk = onDisk;
        this.listener = listener;
        this.clock = clock;
        onDisk.snapshotAfter(0).ifPresent(this::install);
        while (onDisk.read(state.position()) instanceof Log.Present next) {
            apply(EntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
        }
    }

    /** The reader must not keep the state, nor block. */
    public synchronized <T> T read(Function<State, T> reader) {
        return reader.apply(state);
    }

    /** The block IDs of the state's windows, as far as this replica has them. */
    public IdIndex ids() {
        return indexer.ids();
    }

    public Indexer indexer() {
        return indexer;
    }

    /** The time on the log's clock, which never goes back. */
    public synchronized long now() {
        return Math.max(state.time() + 1, ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant()));
    }

    /** Why this replica could not follow the log at the last try, if the cause is in the log itself. */
    public Optional<ShardgateException> fault() {
        return Optional.ofNullable(fault);
    }

    /** Applies every entry that was committed before this call. */
    public void catchUp() {
        turn.lock();
        try {
            log.sync();
            follow();
        } finally {
            turn.unlock();
        }
    }

    /** If this throws, nothing was appended. */
    public Verdict append(Author author) {
        turn.lock();
        try {
            while (true) {
                if (fault != null) {
                    follow();
                }
                Entry entry = author.write(state, now()).orElse(null);
                if (entry == null) {
                    return Verdict.Known.DECLINED;
                }
                byte[] bytes = encode(entry);
                boolean isAppended;
                try {
                    isAppended = log.append(state.position(), bytes);
                } catch (ShardgateException unanswered) {
                    return new Verdict.Unknown(unanswered);
                }
                if (isAppended) {
                    accept(entry, bytes);
                    return Verdict.Known.COMMITTED;
                }
                follow();
            }
        } finally {
            turn.unlock();
        }
    }

    /** Whether replaying the entries since the last snapshot has come to cost more than writing a new one. */
    public synchronized boolean isSnapshotDue(int leastEntries) {
        return (entriesSinceSnapshot >= leastEntries || bytesSinceSnapshot >= ENOUGH_BYTES)
                && bytesSinceSnapshot >= snapshotBytes;
    }

    /** Takes a snapshot and compacts this node's disk with it. Throws if the entries' block IDs would be lost so. */
    public Log.Snapshot snapshot() {
        Log.Snapshot snapshot;
        synchronized (this) {
            snapshot = state.snapshot();
            snapshotTaken(snapshot);
        }
        indexer.secure();
        try {
            keep(snapshot);
        } catch (ShardgateException unwritten) {
            // The shared log must be trimmed all the same.
            LOG.error("A snapshot cannot be kept on this node. Mend its disk and restart it", unwritten);
        }
        return snapshot;
    }

    private byte[] encode(Entry entry) {
        byte[] bytes = EntryCodec.encode(entry, state.lastChecksum());
        if (bytes.length > Keeper.MAX_DATA_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The commit would take " + bytes.length + " bytes in the log, and the limit is "
                            + Keeper.MAX_DATA_BYTES + ". Write to fewer partitions at once");
        }
        return bytes;
    }

    private void follow() {
        try {
            for (Log.Slot slot = log.read(state.position());
                    slot != Log.Absent.NOT_YET;
                    slot = log.read(state.position())) {
                if (slot instanceof Log.Present next && next.entry().length > 0) {
                    accept(EntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
                } else {
                    Log.Snapshot snapshot = log.snapshotAfter(state.position()).orElseThrow(this::lost);
                    install(snapshot);
                    indexer.skipped();
                    keep(snapshot);
                }
            }
            fault = null;
        } catch (ShardgateException failure) {
            if (failure.code() == ErrorCode.KEEPER_EXCEPTION) {
                throw failure;
            }
            ShardgateException readOnly = ErrorCode.TABLE_IS_READ_ONLY.exception(failure.message(), failure);
            fault = readOnly;
            throw readOnly;
        }
    }

    private ShardgateException lost() {
        return ErrorCode.TABLE_IS_READ_ONLY.exception(
                "The shard's log in ZooKeeper does not reach position " + state.position()
                        + ", where this replica is. If ZooKeeper has lost its data, run SYSTEM RESTORE REPLICA");
    }

    private void accept(Entry entry, byte[] bytes) {
        long position = state.position();
        apply(entry, bytes);
        try {
            if (!onDisk.equals(log)) {
                onDisk.append(position, bytes);
            }
        } catch (ShardgateException unwritten) {
            LOG.debug("The copy of the log has a gap, which the next start fills from the original", unwritten);
        }
    }

    private void apply(Entry entry, byte[] bytes) {
        state.indexing(entry).ifPresent(write -> indexer.write(write, bytes.length));
        synchronized (this) {
            state.apply(entry, Checksum.of(bytes), listener);
            entriesSinceSnapshot++;
            bytesSinceSnapshot += bytes.length;
        }
    }

    private void install(Log.Snapshot snapshot) {
        State loaded = State.of(snapshot);
        synchronized (this) {
            state.parts().forEach(listener::removed);
            state = loaded;
            state.parts().forEach(listener::added);
            snapshotTaken(snapshot);
        }
    }

    private void snapshotTaken(Log.Snapshot snapshot) {
        entriesSinceSnapshot = 0;
        bytesSinceSnapshot = 0;
        snapshotBytes = snapshot.content().length;
    }

    private void keep(Log.Snapshot snapshot) {
        synchronized (compaction) {
            if (snapshot.position() > compactedTo) {
                onDisk.compact(snapshot);
                compactedTo = snapshot.position();
            }
        }
    }
}
