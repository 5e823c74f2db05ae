package io.shardgate.node.dedup;

import static java.util.Objects.requireNonNull;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Tells a retry from a new block, using one table's dedup windows and the IDs that the current commit adds to them. */
public final class TableDeduplicator {
    private static final long RETRY_MICROS = TimeUnit.MICROSECONDS.convert(DedupWindowLimits.RETRY_TIME);

    private final LocalTable table;
    private final Map<DedupWindowKind, PendingDedupWindow> windows = new EnumMap<>(DedupWindowKind.class);

    public TableDeduplicator(LocalTable table, StoreState state, BlockIdIndex ids, long schemaVersion, long now) {
        this.table = table;
        for (DedupWindowKind kind : DedupWindowKind.values()) {
            windows.put(kind, new PendingDedupWindow(DedupWindow.of(table, kind, state, ids, schemaVersion, now), now));
        }
    }

    /** Whether the table's settings have this kind of ID checked and recorded at all. */
    public boolean appliesTo(DedupLookup lookup) {
        return !window(lookup.window()).isOff() && (lookup.isToken() || table.deduplicatesContent(lookup.window()));
    }

    public DedupResult find(DedupLookup lookup) {
        return lookup.isToken() ? findToken(lookup) : hasRows(lookup) ? DedupResult.DUPLICATE : DedupResult.NEW;
    }

    /** Returns when the same token was stored with the same rows, unless that is longer ago than a retry may take. */
    public Optional<Long> timeOfOtherTry(DedupLookup lookup) {
        return Optional.of(lookup)
                .filter(this::appliesTo)
                .flatMap(this::recordedToken)
                .filter(recorded -> recorded.id().digest() == lookup.id().digest())
                .map(RecordedBlockId::time)
                .filter(time -> lookup.sentAt() - time < RETRY_MICROS);
    }

    /** Records an ID that {@link #find} reported as new, and returns the action that undoes this. */
    public Runnable record(DedupLookup lookup) {
        PendingDedupWindow window = window(lookup.window());
        BlockId id = lookup.id();
        boolean isReordered =
                !lookup.isToken() && id.digest() != 0 && window.find(id.hash()).isPresent();
        return window.add(isReordered ? new BlockId(id.partition(), reorderedHash(id), id.digest()) : id);
    }

    public List<StateChange> changes() {
        return windows.values().stream()
                .flatMap(window -> window.changes().stream())
                .toList();
    }

    /** Looks in both the main and the asynchronous window, since a retry may differ from its first try in that. */
    private Optional<RecordedBlockId> recordedToken(DedupLookup lookup) {
        Hash128 hash = lookup.id().hash();
        Optional<RecordedBlockId> earlier = window(lookup.window()).find(hash);
        if (earlier.isEmpty() && lookup.window() != DedupWindowKind.KEYS) {
            earlier = window(lookup.window() == DedupWindowKind.MAIN ? DedupWindowKind.ASYNC : DedupWindowKind.MAIN)
                    .find(hash);
        }
        return earlier;
    }

    private DedupResult findToken(DedupLookup lookup) {
        return recordedToken(lookup)
                .map(recorded ->
                        recorded.id().digest() == lookup.id().digest() ? DedupResult.DUPLICATE : DedupResult.CONFLICT)
                .orElse(DedupResult.NEW);
    }

    /**
     * Whether a window holds these rows. Where the order of the rows matters, the ID's digest stands for it. The first
     * order that is seen is recorded under the rows' own hash, and any other under a hash of rows and order. So an ID
     * without an order, as format 1 made them, still matches an ID with one.
     */
    private boolean hasRows(DedupLookup lookup) {
        PendingDedupWindow window = window(lookup.window());
        long order = lookup.id().digest();
        Optional<RecordedBlockId> sameRows = window.find(lookup.id().hash());
        if (sameRows.filter(recorded -> order == 0
                                || recorded.id().digest() == 0
                                || recorded.id().digest() == order)
                        .isPresent()
                || (order != 0 && window.find(reorderedHash(lookup.id())).isPresent())) {
            return true;
        }
        // The ID of format 1 matches only within the time for a retry. Later, the same rows are a deliberate repeat.
        Hash128 former = lookup.format1Hash();
        return former != null
                && window.find(former)
                        .filter(recorded -> lookup.sentAt() - recorded.time() < RETRY_MICROS)
                        .isPresent();
    }

    private static Hash128 reorderedHash(BlockId id) {
        return id.hash().combine(id.digest());
    }

    private PendingDedupWindow window(DedupWindowKind kind) {
        return requireNonNull(windows.get(kind));
    }
}
