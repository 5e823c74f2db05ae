package io.shardgate.node.dedup;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.state.BlockIdFilter;
import io.shardgate.node.state.DedupWindowBounds;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the block IDs that a {@link BlockIdFilter} clears from a table's windows. A window may hold millions, and the
 * entry must be proposed again whenever another takes its position. So only the first count reads them all, before the
 * log's lock is taken, and later counts read only what has changed.
 */
public final class ClearedIdCounter {
    private final BlockIdFilter filter;
    private final Map<DedupWindowKey, Counted> latest = new HashMap<>();

    private record Counted(DedupWindowBounds window, long count) {}

    public ClearedIdCounter(BlockIdFilter filter) {
        this.filter = filter;
    }

    BlockIdFilter filter() {
        return filter;
    }

    long countIn(DedupWindowBounds window, DedupWindowKey key, BlockIdIndex ids) {
        Counted before = latest.get(key);
        long count = before != null && canUpdate(before.window(), window, key, ids)
                ? before.count()
                        - count(before.window(), before.window().first(), window.first(), key, ids)
                        + count(window, before.window().next(), window.next(), key, ids)
                : count(window, window.first(), window.next(), key, ids);
        latest.put(key, new Counted(window, count));
        return count;
    }

    /**
     * Whether the last count can be updated. It cannot if other IDs have been cleared since, or if the IDs that were
     * evicted since are no longer on disk.
     */
    private static boolean canUpdate(
            DedupWindowBounds before, DedupWindowBounds now, DedupWindowKey key, BlockIdIndex ids) {
        return before.clears().containsAll(now.clears())
                && before.first() <= now.first()
                && now.first() <= before.next()
                && ids.at(key, before.first()).isPresent();
    }

    private long count(DedupWindowBounds window, long from, long to, DedupWindowKey key, BlockIdIndex ids) {
        long[] count = new long[1];
        ids.forEach(key, from, to, id -> {
            count[0] += filter.matches(id) && window.holds(id) ? 1 : 0;
            return true;
        });
        return count[0];
    }
}
