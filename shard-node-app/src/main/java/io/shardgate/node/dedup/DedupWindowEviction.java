package io.shardgate.node.dedup;

import io.shardgate.dedup.RecordedBlockId;
import io.shardgate.node.state.DedupWindowBounds;

/**
 * Evicts the oldest IDs of a window by moving its start forward. That is mere arithmetic, unless cleared IDs may be
 * among them. Only in that rare case must the IDs be read.
 */
final class DedupWindowEviction {
    private final DedupWindowBounds window;
    private final long below;
    private long first;
    private long cleared;
    private long remaining;

    /**
     * @param below only IDs with lower numbers are evicted
     * @param count the most IDs to evict, not counting cleared ones
     */
    DedupWindowEviction(DedupWindowBounds window, long below, long count) {
        this.window = window;
        this.below = below;
        first = window.first();
        cleared = window.cleared();
        remaining = Math.max(0, count);
    }

    boolean needsReading() {
        return cleared > 0 && remaining > 0 && first < below;
    }

    /** Evicts the oldest ID, and says whether the next must be read too. */
    boolean evictOldest(RecordedBlockId oldest) {
        if (window.holds(oldest)) {
            remaining--;
        } else {
            cleared--;
        }
        first = oldest.number() + 1;
        return needsReading();
    }

    DedupWindowBounds finish(long schemaVersion) {
        return window.from(first + Math.max(0, Math.min(remaining, below - first)), cleared, schemaVersion);
    }
}
