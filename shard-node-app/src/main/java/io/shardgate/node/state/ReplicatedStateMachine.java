package io.shardgate.node.state;

import io.shardgate.binary.Crc32c;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.CommitLog;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies a commit log to a {@link StoreState}, and appends new entries to that log. Every replica of a shard runs one
 * on the shard's log.
 *
 * <p>Only the thread that holds {@code logLock} calls the log and changes the state, so that thread may read the state
 * freely. All other threads read it under this object's monitor. The monitor is never held during a call to the log, so
 * an unreachable ZooKeeper blocks no reader.
 */
public final class ReplicatedStateMachine {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicatedStateMachine.class);

    /** A snapshot is also due after this many bytes of entries, because block IDs make entries large under load. */
    private static final long SNAPSHOT_AFTER_BYTES = 4 << 20;

    private final CommitLog log;
    private final LocalLogCopy localCopy;
    private final BlockIdIndexer indexer;
    private final PartListener listener;
    private final InstantSource clock;
    private final Lock logLock = new ReentrantLock(true);
    private StoreState state = new StoreState();
    private long entriesSinceSnapshot;
    private long bytesSinceSnapshot;
    private long snapshotBytes;
    private volatile @Nullable ShardgateException fault;
    private volatile Runnable onMutation = () -> {};

    /** Set when an entry was applied only in part. No reader or proposer may see the state after that. */
    private volatile @Nullable ShardgateException halfApplied;

    /** Decides the next entry from the current state. It is asked again if another entry takes the position first. */
    @FunctionalInterface
    public interface Proposer {
        /**
         * Returns the entry to append, or nothing to decline.
         *
         * @param now the time that the entry should have, in microseconds
         */
        Optional<LogEntry> propose(StoreState state, long now);
    }

    /** Restores the state from this node's copy of the log, without calling the log itself. */
    public ReplicatedStateMachine(
            CommitLog log, CommitLog copy, BlockIdIndex ids, PartListener listener, InstantSource clock) {
        indexer = new BlockIdIndexer(ids);
        this.log = log;
        localCopy = new LocalLogCopy(copy);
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
            // An entry's checksum is in the entry after it, so the damage may be in one that has been applied already.
            // The state therefore starts again from nothing.
            LOG.error("This node's copy of a log cannot be read, and is filled again. {}", unreadable.message());
            replace(new StoreState());
            halfApplied = null;
        }
    }

    /** Runs the reader on the current state. The reader must not block, nor keep a reference to the state. */
    public synchronized <T> T read(Function<StoreState, T> reader) {
        checkNotHalfApplied();
        return reader.apply(state);
    }

    /** Sets the listener that is told when an entry begins or kills a mutation. It must not block. */
    public void onMutation(Runnable mutationListener) {
        onMutation = mutationListener;
    }

    /** Returns the index of the dedup windows' block IDs. It may lack some that this replica has yet to fetch. */
    public BlockIdIndex blockIdIndex() {
        return indexer.ids();
    }

    public BlockIdIndexer indexer() {
        return indexer;
    }

    /**
     * Returns the clock's time in microseconds. The log's time is not used in its place, because that never goes back
     * and so would keep the error of any replica's clock.
     */
    public long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }

    /** Returns how far the log's time is ahead of the clock. */
    public Duration logTimeAhead() {
        return Duration.of(read(StoreState::time) - now(), ChronoUnit.MICROS);
    }

    /** Returns the reason, if the state is damaged in a way that only a restart repairs. */
    public Optional<String> restartReason() {
        return Optional.ofNullable(halfApplied).map(ShardgateException::message);
    }

    /** Returns why the last attempt to follow the log failed, unless ZooKeeper was merely unreachable. */
    public Optional<ShardgateException> fault() {
        return Optional.ofNullable(halfApplied == null ? fault : halfApplied);
    }

    /** Applies every entry that was committed before this call. */
    public void catchUp() {
        logLock.lock();
        try {
            log.sync();
            applyNewEntries();
        } finally {
            logLock.unlock();
        }
    }

    /**
     * Appends and applies the proposer's entry. If another entry takes the position first, this catches up and asks the
     * proposer again. If this throws, nothing was appended.
     */
    public AppendResult append(Proposer proposer) {
        logLock.lock();
        try {
            while (true) {
                if (fault().isPresent()) {
                    applyNewEntries();
                }
                LogEntry entry = proposer.propose(state, Math.max(state.time() + 1, now()))
                        .orElse(null);
                if (entry == null) {
                    return AppendResult.Known.DECLINED;
                }
                byte[] bytes = encode(entry);
                try {
                    if (log.append(state.position(), bytes)) {
                        applyAndCopy(entry, bytes);
                        return AppendResult.Known.COMMITTED;
                    }
                } catch (RuntimeException failure) {
                    // Whether the append or the apply failed, the entry may be in the log.
                    return new AppendResult.Unknown(ShardgateException.of(failure));
                }
                applyNewEntries();
            }
        } finally {
            logLock.unlock();
        }
    }

    /** Whether replaying the entries since the last snapshot has come to cost more than writing a new one. */
    public synchronized boolean isSnapshotDue(int minEntries) {
        return (entriesSinceSnapshot >= minEntries || bytesSinceSnapshot >= SNAPSHOT_AFTER_BYTES)
                && bytesSinceSnapshot >= snapshotBytes;
    }

    /**
     * Takes a snapshot and compacts this node's copy of the log with it. Throws if the block IDs of the entries are not
     * yet durable in the index.
     */
    public CommitLog.Snapshot snapshot() {
        CommitLog.Snapshot snapshot;
        synchronized (this) {
            snapshot = read(StoreState::snapshot);
            snapshotTaken(snapshot);
        }
        indexer.sync();
        localCopy.compact(snapshot);
        return snapshot;
    }

    /** Whether this node's copy of the log lacks an entry that no snapshot covers yet. */
    public boolean hasGapInCopy() {
        return localCopy.hasGap();
    }

    /** Covers a gap in this node's copy of the log with a snapshot, if it has one. */
    public void repairCopy() {
        if (hasGapInCopy() && localCopy.tryStartRepair()) {
            CommitLog.Snapshot snapshot = read(StoreState::snapshot);
            indexer.sync();
            localCopy.compact(snapshot);
        }
    }

    private byte[] encode(LogEntry entry) {
        byte[] bytes = LogEntryCodec.encode(entry, state.lastChecksum());
        if (bytes.length > CommitLog.MAX_ENTRY_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The commit would take " + bytes.length + " bytes in the log, and the limit is "
                            + CommitLog.MAX_ENTRY_BYTES + ". Write to fewer partitions at once");
        }
        return bytes;
    }

    private void applyNewEntries() {
        checkNotHalfApplied();
        try {
            for (CommitLog.ReadResult result = log.read(state.position());
                    result != CommitLog.Absent.NOT_YET;
                    result = log.read(state.position())) {
                if (result instanceof CommitLog.Present next && next.entry().length > 0) {
                    applyAndCopy(LogEntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
                } else {
                    CommitLog.Snapshot snapshot =
                            log.snapshotAfter(state.position()).orElseThrow(this::logLost);
                    install(snapshot);
                    indexer.reportGap();
                    localCopy.compact(snapshot);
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

    private ShardgateException logLost() {
        return ErrorCode.TABLE_IS_READ_ONLY.exception(
                "The shard's log in ZooKeeper does not reach position " + state.position()
                        + ", where this replica is. If ZooKeeper has lost its data, run SYSTEM RESTORE REPLICA");
    }

    private void applyAndCopy(LogEntry entry, byte[] bytes) {
        long position = state.position();
        apply(entry, bytes);
        localCopy.append(position, bytes);
        if (!entry.changes().isEmpty()
                && (entry.changes().get(0) instanceof MutationChange.Begin
                        || entry.changes().get(0) instanceof MutationChange.Kill)) {
            onMutation.run();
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
        other.succeed(state, listener);
        state = other;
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
}
