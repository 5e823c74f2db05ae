package io.shardgate.node.state;

import io.shardgate.binary.Checksum;
import io.shardgate.cluster.Keeper;
import io.shardgate.dedup.IdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.log.Log;
import io.shardgate.work.Deadline;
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
public final class Ledger {
    private static final Logger LOG = LoggerFactory.getLogger(Ledger.class);

    /** Entries carry block IDs, so under load their size must bound the log, and not only their number. */
    private static final long ENOUGH_BYTES = 4 << 20;

    private static final Duration BETWEEN_MENDINGS = Duration.ofSeconds(10);

    private final Log log;
    private final Log copy;
    private final Indexer indexer;
    private final PartListener listener;
    private final InstantSource clock;
    private final Lock turn = new ReentrantLock(true);
    private final Object compaction = new Object();
    private State state = new State();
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
    public interface Author {
        /** @param now a time that the entry can have */
        Optional<Entry> write(State state, long now);
    }

    /** @param copy this node's copy of the log, from which it starts */
    public Ledger(Log log, Log copy, IdIndex ids, PartListener listener, InstantSource clock) {
        indexer = new Indexer(ids);
        this.log = log;
        this.copy = copy;
        this.listener = listener;
        this.clock = clock;
        try {
            copy.snapshotAfter(0).ifPresent(this::install);
            while (copy.read(state.position()) instanceof Log.Present next) {
                apply(EntryCodec.decode(next.entry(), state.lastChecksum()), next.entry());
            }
        } catch (ShardgateException unreadable) {
            if (unreadable.code() == ErrorCode.UNKNOWN_FORMAT_VERSION) {
                throw unreadable;
            }
            // An entry is checked only by the next, so the damage may be in what has been applied.
            LOG.error("This node's copy of a log cannot be read, and is filled again. {}", unreadable.message());
            replace(new State());
            halfApplied = null;
        }
    }

    /** The reader must not keep the state, nor block. */
    public synchronized <T> T read(Function<State, T> reader) {
        checkWhole();
        return reader.apply(state);
    }

    /** The block IDs of the state's windows, as far as this replica has them. */
    public IdIndex ids() {
        return indexer.ids();
    }

    public Indexer indexer() {
        return indexer;
    }

    /** In microseconds. It is not the log's time, which never goes back and so would keep the error of any one clock. */
    public long now() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    }

    /** How far the log's time is ahead of the clock. */
    public Duration lead() {
        return Duration.of(read(State::time) - now(), ChronoUnit.MICROS);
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
                if (fault().isPresent()) {
                    follow();
                }
                Entry entry =
                        author.write(state, Math.max(state.time() + 1, now())).orElse(null);
                if (entry == null) {
                    return Verdict.Known.DECLINED;
                }
                byte[] bytes = encode(entry);
                try {
                    if (log.append(state.position(), bytes)) {
                        accept(entry, bytes);
                        return Verdict.Known.COMMITTED;
                    }
                } catch (RuntimeException failure) {
                    // Whatever failed, the entry may be in the log.
                    return new Verdict.Unknown(ShardgateException.of(failure));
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
            snapshot = read(State::snapshot);
            snapshotTaken(snapshot);
        }
        indexer.secure();
        keep(snapshot);
        return snapshot;
    }

    /** Whether the disk has refused to copy some entry, and no snapshot covers that yet. */
    public boolean hasGapInCopy() {
        return copyGapEnd.get() > compactedTo;
    }

    /** A snapshot holds up commits while it is taken, so a disk that stays full is tried only now and then. */
    public void mendCopy() {
        if (hasGapInCopy() && nextMending.hasPassed()) {
            nextMending = Deadline.after(BETWEEN_MENDINGS);
            Log.Snapshot snapshot = read(State::snapshot);
            indexer.secure();
            keep(snapshot);
        }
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
        checkWhole();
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
            copy.append(position, bytes);
        } catch (ShardgateException unwritten) {
            LOG.debug("The copy of the log has a gap", unwritten);
            copyGapEnd.accumulateAndGet(position + 1, Math::max);
        }
    }

    private void apply(Entry entry, byte[] bytes) {
        state.indexing(entry).ifPresent(write -> indexer.write(write, bytes.length));
        synchronized (this) {
            try {
                state.apply(entry, Checksum.of(bytes), listener);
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

    private void install(Log.Snapshot snapshot) {
        State loaded = State.of(snapshot);
        synchronized (this) {
            replace(loaded);
            snapshotTaken(snapshot);
        }
    }

    private void replace(State other) {
        state.parts().forEach(listener::removed);
        state = other;
        state.parts().forEach(listener::added);
    }

    private void checkWhole() {
        ShardgateException failure = halfApplied;
        if (failure != null) {
            throw failure;
        }
    }

    private void snapshotTaken(Log.Snapshot snapshot) {
        entriesSinceSnapshot = 0;
        bytesSinceSnapshot = 0;
        snapshotBytes = snapshot.content().length;
    }

    /** A failure only leaves a gap in the copy, since the log must be followed and trimmed all the same. */
    private void keep(Log.Snapshot snapshot) {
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
