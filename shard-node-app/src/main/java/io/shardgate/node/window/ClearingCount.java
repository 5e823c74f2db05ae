package io.shardgate.node.window;

import io.shardgate.dedup.IdIndex;
import io.shardgate.dedup.WindowKey;
import io.shardgate.node.state.Clearing;
import io.shardgate.node.state.Window;
import java.util.HashMap;
import java.util.Map;

/**
 * Counts the IDs that a clearing takes out of a table's windows. A window may have millions, and the entry has to be
 * decided anew whenever another gets in first. So only the first count reads them all, before the log's turn is taken.
 */
public final class ClearingCount {
    private final Clearing clearing;
    private final Map<WindowKey, Counted> latest = new HashMap<>();

    private record Counted(Window window, long count) {}

    public ClearingCount(Clearing clearing) {
        this.clearing = clearing;
    }

    Clearing clearing() {
        return clearing;
    }

    long in(Window window, WindowKey key, IdIndex ids) {
        Counted before = latest.get(key);
        long count = before != null && canUpdate(before.window(), window, key, ids)
                ? before.count()
                        - count(before.window(), before.window().first(), window.first(), key, ids)
                        + count(window, before.window().next(), window.next(), key, ids)
                : count(window, window.first(), window.next(), key, ids);
        latest.put(key, new Counted(window, count));
        return count;
    }

    /** Not after another clearing, nor if the IDs that have left since were swept off the disk. */
    private static boolean canUpdate(Window before, Window now, WindowKey key, IdIndex ids) {
        return before.clearings().containsAll(now.clearings())
                && before.first() <= now.first()
                && now.first() <= before.next()
                && ids.at(key, before.first()).isPresent();
    }

    private long count(Window window, long from, long to, WindowKey key, IdIndex ids) {
        long[] count = new long[1];
        ids.forEach(key, from, to, id -> {
            count[0] += clearing.covers(id) && window.holds(id) ? 1 : 0;
            return true;
        });
        return count[0];
    }
}
