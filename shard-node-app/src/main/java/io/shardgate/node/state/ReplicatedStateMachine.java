package io.shardgate.node.state;

import io.shardgate.binary.Crc32c;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.CommitLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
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
public final class ReplicatedStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicatedStateMachine.class);

    /** Entries carry block IDs, so under load their size must bound the log, and not only their number. */
    private static final long SNAPSHOT_AFTER_BYTES = 4 << 20;

    private static final Duration BETWEEN_MENDINGS = Duration.ofSeconds(10);

    private final CommitLog log;
    private final CommitLog copy;
    private final BlockIdIndexer indexer;
    private final PartListener listener;
    private final InstantSource clock;
    private final Lock logLock = new ReentrantLock(true);
    private final Object compaction = new Object();
    private StoreState state = new StoreState();
    private long entriesSinceSnapshot;
    private long bytesSinceSnapshot;
    private long snapshotBytes;
    private volatile long compactedTo;
    private Deadline nextMending = Deadline.after(Duration.ZERO);
    private volatile @Nullable ShardgateException fault;

    /** The copy lacks entries below this position, unless a snapshot covers them. */
    private final AtomicLong copyGapEnd = new AtomicLong();

    /** Set when an entry was applied in part. No reader or writer may see the state after that. */
    private volatile @Nullable ShardgateException halfApplied;

    /** Decides on the next entry. It may be asked again, if another writer's entry got in first. */
    @FunctionalInterface
    public interface Proposer {
        /** @param now a time that the entry can have */
        Optional<LogEntry> propose(StoreState state, long now);
    }

    /** @param copy this node's copy of the log, from which it starts */
    public ReplicatedStateMachine(
            CommitLog log, CommitLog copy, BlockIdIndex ids, PartListener listener, InstantSource clock) {
        indexer = new BlockIdIndexer(ids);
        this.log = log;
        this.copy = copy;
        this.listener = listener;
        this.clock = clock;
        try {
            copy.snapshotAfter(0).ifPresent(this::install);
            while (copy.read(state.position()) instanceof CommitLog.Present next) {
                apply(LogEntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
            }
        } catch (ShardgateException unreadable) {
            if (unreadable.code() == ErrorCode.UNKNOWN_FORMAT_VERSION) {
                throw unreadable;
            }
            // An entry is checked only by the next, so the damage may be in what has been applied.
            LOG.error("This node's copy of a log cannot be read, and is filled again. {}", unreadable.message());
            replace(new StoreState());
            halfApplied = null;
        }
    }

    /** The reader must not keep the state, nor block. */
    public synchronized <T> T read(Function<StoreState, T> reader) {
        checkNotHalfApplied();
        return reader.apply(state);
    }

    /** The block IDs of the state's windows, as far as this replica has them. */
    public BlockIdIndex blockIds() {
        return indexer.ids();
    }

    public BlockIdIndexer indexer() {
        return indexer;
    }

    /** In microseconds. It is not the log's time, which never goes back and so would keep the error of any one clock. */
    public long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }

    /** How far the log's time is ahead of the clock. */
    public Duration logTimeAhead() {
        return Duration.of(read(StoreState::time) - now(), ChronoUnit.MICROS);
    }

    /** Why only a restart can bring the state back, if that is so. */
    public Optional<String> restartReason() {
        return Optional.ofNullable(halfApplied).map(ShardgateException::message);
    }

    /** Why this replica could not follow the log at the last try, if the cause is in the log itself. */
    public Optional<ShardgateException> fault() {
        return Optional.ofNullable(halfApplied == null ? fault : halfApplied);
    }

    /** Applies every entry that was committed before this call. */
    public void catchUp() {
        logLock.lock();
        try {
            log.sync();
            follow();
        } finally {
            logLock.unlock();
        }
    }

    /** If this throws, nothing was appended. */
    public AppendResult append(Proposer proposer) {
        logLock.lock();
        try {
            while (true) {
                if (fault().isPresent()) {
                    follow();
                }
                LogEntry entry = proposer.propose(state, Math.max(state.time() + 1, now()))
                        .orElse(null);
                if (entry == null) {
                    return AppendResult.Known.DECLINED;
                }
                byte[] bytes = encode(entry);
                try {
                    if (log.append(state.position(), bytes)) {
                        accept(entry, bytes);
                        return AppendResult.Known.COMMITTED;
                    }
                } catch (RuntimeException failure) {
                    // Whatever failed, the entry may be in the log.
                    return new AppendResult.Unknown(ShardgateException.of(failure));
                }
                follow();
            }
        } finally {
            logLock.unlock();
        }
    }

    /** Whether replaying the entries since the last snapshot has come to cost more than writing a new one. */
    public synchronized boolean isSnapshotDue(int leastEntries) {
        return (entriesSinceSnapshot >= leastEntries || bytesSinceSnapshot >= SNAPSHOT_AFTER_BYTES)
                && bytesSinceSnapshot >= snapshotBytes;
    }

    /** Takes a snapshot and compacts this node's disk with it. Throws if the entries' block IDs would be lost so. */
    public CommitLog.Snapshot snapshot() {
        CommitLog.Snapshot snapshot;
        synchronized (this) {
            snapshot = read(StoreState::snapshot);
            snapshotTaken(snapshot);
        }
        indexer.sync();
        keep(snapshot);
        return snapshot;
    }

    /** Whether the disk has refused to copy some entry, and no snapshot covers that yet. */
    public boolean hasGapInCopy() {
        return copyGapEnd.get() > compactedTo;
    }

    /** A snapshot holds up commits while it is taken, so a disk that stays full is tried only now and then. */
    public void repairCopy() {
        if (hasGapInCopy() && nextMending.hasPassed()) {
            nextMending = Deadline.after(BETWEEN_MENDINGS);
            CommitLog.Snapshot snapshot = read(StoreState::snapshot);
            indexer.sync();
            keep(snapshot);
        }
    }

    private byte[] encode(LogEntry entry) {
        byte[] bytes = LogEntryCodec.encode(entry, state.lastChecksum());
        if (bytes.length > CuratorZnodeStore.MAX_DATA_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The commit would take " + bytes.length + " bytes in the log, and the limit is "
                            + CuratorZnodeStore.MAX_DATA_BYTES + ". Write to fewer partitions at once");
        }
        return bytes;
    }

    private void follow() {
        checkNotHalfApplied();
        try {
            for (CommitLog.ReadResult result = log.read(state.position());
                    result != CommitLog.Absent.NOT_YET;
                    result = log.read(state.position())) {
                if (result instanceof CommitLog.Present next && next.entry().length > 0) {
                    accept(LogEntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
                } else {
                    CommitLog.Snapshot snapshot =
                            log.snapshotAfter(state.position()).orElseThrow(this::lost);
                    install(snapshot);
                    indexer.reportGap();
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

    private void accept(LogEntry entry, byte[] bytes) {
        long position = state.position();
        apply(entry, bytes);
        try {
            copy.append(position, bytes);
        } catch (ShardgateException unwritten) {
            LOG.debug("The copy of the log has a gap", unwritten);
            copyGapEnd.accumulateAndGet(position + 1, Math::max);
        }
    }

    private void apply(LogEntry entry, byte[] bytes) {
        state.indexWritesOf(entry).ifPresent(write -> indexer.write(write, bytes.length));
        synchronized (this) {
            try {
                state.apply(entry, Crc32c.of(bytes), listener);
            } catch (RuntimeException failure) {
                halfApplied = ErrorCode.TABLE_IS_READ_ONLY.exception(
                        "An entry of the log could not be applied (" + failure + "). Restart this node", failure);
                LOG.error(halfApplied.message(), failure);
                throw halfApplied;
            }
            entriesSinceSnapshot++;
            bytesSinceSnapshot += bytes.length;
        }
    }

    private void install(CommitLog.Snapshot snapshot) {
        StoreState loaded = StoreState.of(snapshot);
        synchronized (this) {
            replace(loaded);
            snapshotTaken(snapshot);
        }
    }

    private void replace(StoreState other) {
        state.parts().forEach(listener::removed);
        state = other;
        state.parts().forEach(listener::added);
    }

    private void checkNotHalfApplied() {
        ShardgateException failure = halfApplied;
        if (failure != null) {
            throw failure;
        }
    }

    private void snapshotTaken(CommitLog.Snapshot snapshot) {
        entriesSinceSnapshot = 0;
        bytesSinceSnapshot = 0;
        snapshotBytes = snapshot.content().length;
    }

    /** A failure only leaves a gap in the copy, since the log must be followed and trimmed all the same. */
    private void keep(CommitLog.Snapshot snapshot) {
        synchronized (compaction) {
            try {
                if (snapshot.position() > compactedTo) {
                    copy.compact(snapshot);
                    compactedTo = snapshot.position();
                }
            } catch (ShardgateException unwritten) {
                LOG.warn("A snapshot cannot be kept on this node for now. {}", unwritten.message());
                copyGapEnd.accumulateAndGet(snapshot.position(), Math::max);
            }
        }
    }
}
