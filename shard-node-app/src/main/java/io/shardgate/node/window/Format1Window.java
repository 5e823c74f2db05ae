package io.shardgate.node.window;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.RecordedId;
import io.shardgate.dedup.WindowKey;
import io.shardgate.node.state.Change;
import io.shardgate.node.state.HeapWindow;
import io.shardgate.node.state.State;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A window while the log is in format 1. It does what a replica of the older release does with the same entries. */
final class Format1Window implements WindowView {
    private final WindowKey key;
    private final WindowLimits limits;
    private final HeapWindow window;
    private final long now;

    /** These are read at once, because the heap's window changes with the next entry. */
    private final long size;

    private final Duration horizon;

    Format1Window(LocalTable table, WindowKind kind, State state, long now) {
        this.now = now;
        key = new WindowKey(table.id(), kind);
        WindowLimits own = table.limitsOf(kind);
        limits = table.deduplicatesContent(kind) && kind != WindowKind.KEYS
                ? new WindowLimits(Math.min(own.blocks(), WindowLimits.MAX_BLOCKS_IN_FORMAT_1), own.seconds(), true)
                : WindowLimits.OFF;
        window = state.table(table.id()).heapWindow(kind);
        size = window.size(limits, now);
        horizon = window.horizon(limits, now);
    }

    @Override
    public WindowLimits limits() {
        return limits;
    }

    @Override
    public Optional<RecordedId> find(Hash128 hash, int added) {
        return window.find(hash, limits.blocks() - added, limits, now);
    }

    @Override
    public List<Change> record(List<BlockId> ids) {
        return List.of(new Change.RecordHeapIds(key.table(), key.kind(), limits, ids));
    }

    @Override
    public List<Change> clear(ClearingCount count) {
        // One such change covers all of the table's windows.
        return key.kind() == WindowKind.MAIN
                ? List.of(new Change.ClearHeapIds(key.table(), count.clearing()))
                : List.of();
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public Duration horizon() {
        return horizon;
    }
}
