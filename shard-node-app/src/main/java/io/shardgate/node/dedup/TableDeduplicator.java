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

/** Tells a retry from a new block, by one table's windows and the IDs that a commit is about to add to them. */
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

    /** Whether such an ID is checked and recorded at all. */
    public boolean appliesTo(DedupLookup lookup) {
        return !window(lookup.window()).isOff() && (lookup.isToken() || table.deduplicatesContent(lookup.window()));
    }

    public DedupResult find(DedupLookup lookup) {
        return lookup.isToken() ? findToken(lookup) : hasRows(lookup) ? DedupResult.DUPLICATE : DedupResult.NEW;
    }

    /** Records an ID that was found to be new, and returns what takes it back. */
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

    /** A token counts whether or not its first try was an asynchronous insert. */
    private DedupResult findToken(DedupLookup lookup) {
        Hash128 hash = lookup.id().hash();
        Optional<RecordedBlockId> earlier = window(lookup.window()).find(hash);
        if (earlier.isEmpty() && lookup.window() != DedupWindowKind.KEYS) {
            earlier = window(lookup.window() == DedupWindowKind.MAIN ? DedupWindowKind.ASYNC : DedupWindowKind.MAIN)
                    .find(hash);
        }
        return earlier.map(known ->
                        known.id().digest() == lookup.id().digest() ? DedupResult.DUPLICATE : DedupResult.CONFLICT)
                .orElse(DedupResult.NEW);
    }

    /**
     * The first order of some rows is recorded under the rows' own hash, with the order as its digest, and any other under
     * a hash of both. So a block whose order was not taken, as in format 1, still meets one whose order was.
     */
    private boolean hasRows(DedupLookup lookup) {
        PendingDedupWindow window = window(lookup.window());
        long order = lookup.id().digest();
        Optional<RecordedBlockId> sameRows = window.find(lookup.id().hash());
        if (sameRows.filter(known -> order == 0
                                || known.id().digest() == 0
                                || known.id().digest() == order)
                        .isPresent()
                || (order != 0 && window.find(reorderedHash(lookup.id())).isPresent())) {
            return true;
        }
        // Past the time for a retry, rows that format 1 would have dropped are a repeat.
        Hash128 former = lookup.format1Hash();
        return former != null
                && window.find(former)
                        .filter(known -> lookup.sentAt() - known.time() < RETRY_MICROS)
                        .isPresent();
    }

    private static Hash128 reorderedHash(BlockId id) {
        return id.hash().combine(id.digest());
    }

    private PendingDedupWindow window(DedupWindowKind kind) {
        return requireNonNull(windows.get(kind));
    }
}
