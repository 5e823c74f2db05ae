package io.shardgate.node.dedup;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.DedupWindowBounds;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A dedup window whose block IDs are in the index. Only a log entry evicts IDs, so all replicas agree on what the
 * window holds. Such an entry may be overdue, for example after the limits have shrunk, so every method answers as if
 * it had been appended already.
 */
public final class IndexedDedupWindow implements DedupWindow {
    private final LocalTable table;
    private final DedupWindowKey key;
    private final DedupWindowLimits limits;

    /** The bounds as the last entry left them, before any overdue eviction. */
    private final DedupWindowBounds stored;

    private final BlockIdIndex ids;
    private final long schemaVersion;
    private final long now;
    private @Nullable DedupWindowBounds current;
    private boolean isComplete;

    /** Copies what it needs of the state and reads no disk, so it can be created under the state's monitor. */
    public IndexedDedupWindow(
            LocalTable table, DedupWindowKind kind, StoreState state, BlockIdIndex ids, long schemaVersion, long now) {
        this.table = table;
        this.ids = ids;
        this.schemaVersion = schemaVersion;
        this.now = now;
        key = new DedupWindowKey(table.id(), kind);
        limits = table.limitsOf(kind);
        stored = state.table(table.id()).window(kind);
    }

    @Override
    public DedupWindowLimits limits() {
        return limits;
    }

    @Override
    public Optional<RecordedBlockId> find(Hash128 hash, int added) {
        checkComplete();
        DedupWindowBounds window = current();
        return window.size() == 0
                ? Optional.empty()
                : ids.find(key, hash, window.first())
                        .filter(id -> id.number() < stored.next()
                                && withinCount(window.plus(added), limits).holds(id));
    }

    @Override
    public List<StateChange> record(List<BlockId> added) {
        return List.of(
                new StateChange.RecordIds(key, stored.next(), added),
                trimTo(withinCount(current().plus(added.size()), limits)));
    }

    @Override
    public List<StateChange> clear(ClearedIdCounter counter) {
        try {
            checkComplete();
            long count = counter.countIn(current(), key, ids);
            // The trim comes first, or IDs that have left would come back in place of the cleared ones.
            return count == 0
                    ? List.of()
                    : List.of(trimTo(current()), new StateChange.ClearIds(key, counter.filter(), count));
        } catch (ShardgateException uncounted) {
            // Dropping a partition is how an operator frees a full disk, so it must work without the index. The IDs are
            // still cleared, but they count towards the window's size until they are evicted.
            return List.of(new StateChange.ClearIds(key, counter.filter(), 0));
        }
    }

    @Override
    public long size() {
        return current().size();
    }

    @Override
    public Duration horizon() {
        Duration age = Duration.ofSeconds(limits.seconds());
        if (limits.isOff() || size() < limits.blocks()) {
            return limits.isOff() ? Duration.ZERO : age;
        }
        Duration reach = Duration.of(Math.max(0, now - oldestTime().orElse(now)), ChronoUnit.MICROS);
        return limits.isCountSet() || reach.compareTo(DedupWindowLimits.RETRY_TIME) > 0
                ? reach
                : Collections.min(List.of(age, DedupWindowLimits.RETRY_TIME));
    }

    /** Returns when the oldest ID was recorded, in microseconds. */
    public OptionalLong oldestTime() {
        return size() == 0
                ? OptionalLong.empty()
                : ids.at(key, current().first()).stream()
                        .mapToLong(RecordedBlockId::time)
                        .findAny();
    }

    /**
     * Returns the change that evicts the IDs which are past the window's limits, if there are any.
     *
     * @param neededSince gives the time from which IDs are kept however many they are, unless the table sets a count
     */
    public Optional<StateChange> trim(ToLongFunction<TableName> neededSince) {
        if (!isComplete()) {
            return Optional.empty();
        }
        DedupWindowBounds window = current();
        if (!limits.isCountSet() && window.size() > limits.blocks()) {
            long needed = ids.firstSince(key, window.first(), window.next(), neededSince.applyAsLong(table.name()));
            window = evicting(window, needed, window.size() - limits.blocks());
        }
        boolean hadOtherLimits = stored.size() > 0 && !tightestLimits().equals(limits);
        return window.first() > stored.first() || hadOtherLimits ? Optional.of(trimTo(window)) : Optional.empty();
    }

    /** Returns the change that evicts all IDs below a number, for when some of them are lost. */
    public StateChange giveUpBelow(long number) {
        DedupWindowBounds rest = stored.from(number, stored.cleared(), stored.schemaVersion());
        long[] cleared = new long[1];
        ids.forEach(key, number, rest.cleared() == 0 ? number : rest.next(), id -> {
            cleared[0] += rest.holds(id) ? 0 : 1;
            return true;
        });
        return new StateChange.TrimWindow(key, number, cleared[0], stored.schemaVersion());
    }

    /** Throws unless this replica has all of the window's IDs: it could otherwise take a retry for a new block. */
    private void checkComplete() {
        if (!isComplete()) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception("This replica lacks block IDs of " + table.name()
                    + ", and fetches them from its peers. If none has them, run SYSTEM RESTORE REPLICA "
                    + table.name());
        }
    }

    private boolean isComplete() {
        isComplete = isComplete || stored.size() == 0 || ids.firstMissing(key, stored.first()) >= stored.next();
        return isComplete;
    }

    /** Returns the bounds after any overdue eviction. */
    private DedupWindowBounds current() {
        if (current == null) {
            DedupWindowLimits tightest = tightestLimits();
            current = tightest.isOff()
                    ? stored.from(stored.next(), 0, schemaVersion)
                    : withinCount(
                            evicting(
                                    stored,
                                    ids.firstSince(key, stored.first(), stored.next(), tightest.oldestTime(now)),
                                    Long.MAX_VALUE),
                            tightest);
        }
        return current;
    }

    private DedupWindowLimits tightestLimits() {
        return table.definition().history().tightestSince(stored.schemaVersion(), key.kind(), limits);
    }

    private DedupWindowBounds withinCount(DedupWindowBounds window, DedupWindowLimits bound) {
        return bound.isCountSet() ? evicting(window, window.next(), window.size() - bound.blocks()) : window;
    }

    /** Returns the window without its oldest IDs. At most {@code count} are evicted, and only those {@code below}. */
    private DedupWindowBounds evicting(DedupWindowBounds window, long below, long count) {
        DedupWindowEviction eviction = new DedupWindowEviction(window, below, count);
        if (eviction.needsReading()) {
            ids.forEach(key, window.first(), stored.next(), eviction::evictOldest);
        }
        return eviction.finish(schemaVersion);
    }

    private StateChange trimTo(DedupWindowBounds window) {
        return new StateChange.TrimWindow(key, window.first(), window.cleared(), schemaVersion);
    }
}
