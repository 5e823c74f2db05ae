package io.shardgate.node.window;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.RecordedId;
import io.shardgate.dedup.WindowKey;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.State;
import io.shardgate.node.state.Window;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import io.shardgate.sql.TableName;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * A window whose IDs are in the index. Only an entry of the log takes IDs out, so all replicas agree on what has left. An
 * entry may be overdue, as after the limits have shrunk: so every answer is given for the window as it would then be.
 */
public final class IndexedWindow implements WindowView {
    private final LocalTable table;
    private final WindowKey key;
    private final WindowLimits limits;

    /** As the last entry left it. */
    private final Window stored;

    private final IdIndex ids;
    private final long schemaVersion;
    private final long now;
    private @Nullable Window current;
    private boolean isComplete;

    /** It keeps nothing of the state that a later entry changes, and reads the disk only when it is asked. */
    public IndexedWindow(LocalTable table, WindowKind kind, State state, IdIndex ids, long schemaVersion, long now) {
        this.table = table;
        this.ids = ids;
        this.schemaVersion = schemaVersion;
        this.now = now;
        key = new WindowKey(table.id(), kind);
        limits = table.limitsOf(kind);
        stored = state.table(table.id()).window(kind);
    }

    @Override
    public WindowLimits limits() {
        return limits;
    }

    @Override
    public Optional<RecordedId> find(Hash128 hash, int added) {
        checkComplete();
        Window window = current();
        return window.size() == 0
                ? Optional.empty()
                : ids.find(key, hash, window.first())
                        .filter(id -> id.number() < stored.next()
                                && withinCount(window.plus(added), limits).holds(id));
    }

    @Override
    public List<Change> record(List<BlockId> added) {
        return List.of(
                new Change.RecordIds(key, stored.next(), added),
                trimTo(withinCount(current().plus(added.size()), limits)));
    }

    @Override
    public List<Change> clear(ClearingCount clearing) {
        try {
            checkComplete();
            long count = clearing.in(current(), key, ids);
            // The trim comes first, or IDs that have left would come back in place of the cleared ones.
            return count == 0
                    ? List.of()
                    : List.of(trimTo(current()), new Change.ClearIds(key, clearing.clearing(), count));
        } catch (ShardgateException uncounted) {
            // Dropping a partition is how a full disk is freed, so it must not wait. Its IDs merely keep their places.
            return List.of(new Change.ClearIds(key, clearing.clearing(), 0));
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
        return limits.isCountSet() || reach.compareTo(WindowLimits.RETRY_TIME) > 0
                ? reach
                : Collections.min(List.of(age, WindowLimits.RETRY_TIME));
    }

    /** When the oldest ID was recorded, in microseconds. */
    public OptionalLong oldestTime() {
        return size() == 0
                ? OptionalLong.empty()
                : ids.at(key, current().first()).stream()
                        .mapToLong(RecordedId::time)
                        .findAny();
    }

    /**
     * The change that takes out what has left the window, if anything has.
     *
     * @param neededSince unless the table sets a count, the IDs from this time on stay however many they are
     */
    public Optional<Change> trim(ToLongFunction<TableName> neededSince) {
        if (!isComplete()) {
            return Optional.empty();
        }
        Window window = current();
        if (!limits.isCountSet() && window.size() > limits.blocks()) {
            long needed = ids.firstSince(key, window.first(), window.next(), neededSince.applyAsLong(table.name()));
            window = evicting(window, needed, window.size() - limits.blocks());
        }
        boolean hadOtherLimits = stored.size() > 0 && !tightestLimits().equals(limits);
        return window.first() > stored.first() || hadOtherLimits ? Optional.of(trimTo(window)) : Optional.empty();
    }

    /** The change that gives up the IDs below a number. */
    public Change giveUpBelow(long number) {
        Window rest = stored.from(number, stored.cleared(), stored.schemaVersion());
        long[] cleared = new long[1];
        ids.forEach(key, number, rest.cleared() == 0 ? number : rest.next(), id -> {
            cleared[0] += rest.holds(id) ? 0 : 1;
            return true;
        });
        return new Change.TrimWindow(key, number, cleared[0], stored.schemaVersion());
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

    /** The window as the next entry would leave it if that added nothing. */
    private Window current() {
        if (current == null) {
            WindowLimits tightest = tightestLimits();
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

    private WindowLimits tightestLimits() {
        return table.definition().history().tightestSince(stored.schemaVersion(), key.kind(), limits);
    }

    private Window withinCount(Window window, WindowLimits bound) {
        return bound.isCountSet() ? evicting(window, window.next(), window.size() - bound.blocks()) : window;
    }

    /** The window without its oldest IDs: those below a number, and no more of them than a count. */
    private Window evicting(Window window, long below, long count) {
        Eviction eviction = new Eviction(window, below, count);
        if (eviction.needsReading()) {
            ids.forEach(key, window.first(), stored.next(), eviction::pass);
        }
        return eviction.finish(schemaVersion);
    }

    private Change trimTo(Window window) {
        return new Change.TrimWindow(key, window.first(), window.cleared(), schemaVersion);
    }
}
