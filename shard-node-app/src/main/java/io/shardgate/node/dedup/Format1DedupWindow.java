package io.shardgate.node.dedup;

import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.state.HeapDedupWindow;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A dedup window while the log is in format 1. It behaves exactly as on a replica of the older release. */
final class Format1DedupWindow implements DedupWindow {
    private final DedupWindowKey key;
    private final DedupWindowLimits limits;
    private final HeapDedupWindow window;
    private final long now;

    /** The size and the horizon are computed up front, because the next entry changes the underlying window. */
    private final long size;

    private final Duration horizon;

    Format1DedupWindow(LocalTable table, DedupWindowKind kind, StoreState state, long now) {
        this.now = now;
        key = new DedupWindowKey(table.id(), kind);
        DedupWindowLimits own = table.limitsOf(kind);
        limits = table.deduplicatesContent(kind) && kind != DedupWindowKind.KEYS
                ? new DedupWindowLimits(
                        Math.min(own.blocks(), DedupWindowLimits.MAX_BLOCKS_IN_FORMAT_1), own.seconds(), true)
                : DedupWindowLimits.OFF;
        window = state.table(table.id()).heapWindow(kind);
        size = window.size(limits, now);
        horizon = window.horizon(limits, now);
    }

    @Override
    public DedupWindowLimits limits() {
        return limits;
    }

    @Override
    public Optional<RecordedBlockId> find(Hash128 hash, int added) {
        return window.find(hash, limits.blocks() - added, limits, now);
    }

    @Override
    public List<StateChange> record(List<BlockId> ids) {
        return List.of(new StateChange.RecordHeapIds(key.table(), key.kind(), limits, ids));
    }

    @Override
    public List<StateChange> clear(ClearedIdCounter counter) {
        // One such change covers all of the table's windows.
        return key.kind() == DedupWindowKind.MAIN
                ? List.of(new StateChange.ClearHeapIds(key.table(), counter.filter()))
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
