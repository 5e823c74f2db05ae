package io.shardgate.node.window;

import static java.util.Objects.requireNonNull;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.RecordedId;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.State;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** Tells a retry from a new block, by one table's windows and the IDs that a commit is about to add to them. */
public final class TableWindows {
    private static final long RETRY_MICROS = TimeUnit.MICROSECONDS.convert(WindowLimits.RETRY_TIME);

    private final LocalTable table;
    private final Map<WindowKind, WindowDraft> windows = new EnumMap<>(WindowKind.class);

    public TableWindows(LocalTable table, State state, IdIndex ids, long schemaVersion, long now) {
        this.table = table;
        for (WindowKind kind : WindowKind.values()) {
            windows.put(kind, new WindowDraft(WindowView.of(table, kind, state, ids, schemaVersion, now), now));
        }
    }

    /** Whether such an ID is checked and recorded at all. */
    public boolean counts(Probe probe) {
        return !window(probe.window()).isOff() && (probe.isToken() || table.deduplicatesContent(probe.window()));
    }

    public Finding find(Probe probe) {
        return probe.isToken() ? findToken(probe) : hasRows(probe) ? Finding.DUPLICATE : Finding.NEW;
    }

    /** Records an ID that was found to be new, and returns what takes it back. */
    public Runnable record(Probe probe) {
        WindowDraft window = window(probe.window());
        BlockId id = probe.id();
        boolean isReordered =
                !probe.isToken() && id.digest() != 0 && window.find(id.hash()).isPresent();
        return window.add(isReordered ? new BlockId(id.partition(), reorderedHash(id), id.digest()) : id);
    }

    public List<Change> changes() {
        return windows.values().stream()
                .flatMap(window -> window.changes().stream())
                .toList();
    }

    /** A token counts whether or not its first try was an asynchronous insert. */
    private Finding findToken(Probe probe) {
        Hash128 hash = probe.id().hash();
        Optional<RecordedId> earlier = window(probe.window()).find(hash);
        if (earlier.isEmpty() && probe.window() != WindowKind.KEYS) {
            earlier = window(probe.window() == WindowKind.MAIN ? WindowKind.ASYNC : WindowKind.MAIN)
                    .find(hash);
        }
        return earlier.map(known -> known.id().digest() == probe.id().digest() ? Finding.DUPLICATE : Finding.CONFLICT)
                .orElse(Finding.NEW);
    }

    /**
     * The first order of some rows is recorded under the rows' own hash, with the order as its digest, and any other under
     * a hash of both. So a block whose order was not taken, as in format 1, still meets one whose order was.
     */
    private boolean hasRows(Probe probe) {
        WindowDraft window = window(probe.window());
        long order = probe.id().digest();
        Optional<RecordedId> sameRows = window.find(probe.id().hash());
        if (sameRows.filter(known -> order == 0
                                || known.id().digest() == 0
                                || known.id().digest() == order)
                        .isPresent()
                || (order != 0 && window.find(reorderedHash(probe.id())).isPresent())) {
            return true;
        }
        // Past the time for a retry, rows that format 1 would have dropped are a repeat.
        Hash128 former = probe.format1Hash();
        return former != null
                && window.find(former)
                        .filter(known -> probe.sentAt() - known.time() < RETRY_MICROS)
                        .isPresent();
    }

    private static Hash128 reorderedHash(BlockId id) {
        return id.hash().and(id.digest());
    }

    private WindowDraft window(WindowKind kind) {
        return requireNonNull(windows.get(kind));
    }
}
