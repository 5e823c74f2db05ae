package io.shardgate.node.read;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.node.dedup.DedupWindow;
import io.shardgate.node.store.NodeStores;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the dedup windows that an ordinary retry may miss, because their table limits the number of block IDs and they
 * fill up within a minute.
 */
public final class ShortDedupWindowCheck {
    private static final Logger LOG = LoggerFactory.getLogger(ShortDedupWindowCheck.class);
    private static final Duration SHORT = Duration.ofMinutes(1);
    private static final Duration PERIOD = Duration.ofSeconds(10);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(10);

    private final NodeStores stores;
    private final ClusterMembership cluster;

    public ShortDedupWindowCheck(NodeStores stores, ClusterMembership cluster) {
        this.stores = stores;
        this.cluster = cluster;
    }

    public List<String> problems() {
        Schema schema = cluster.knowsCluster() ? cluster.schema() : Schema.INITIAL;
        List<String> problems = new ArrayList<>();
        for (LocalTable table : schema.all(LocalTable.class)) {
            for (DedupWindowKind kind : List.of(DedupWindowKind.MAIN, DedupWindowKind.ASYNC)) {
                DedupWindow window = stores.of(table, schema).windowOf(table, kind);
                DedupWindowLimits limits = window.limits();
                Duration horizon = limits.isCountSet() && !limits.isOff() ? window.horizon() : SHORT;
                if (horizon.compareTo(SHORT) < 0 && horizon.toSeconds() < limits.seconds()) {
                    problems.add("The dedup window of " + table.name() + " is full at " + limits.blocks()
                            + " block IDs and reaches back only "
                            + horizon.toSeconds() + " s, so a later retry would be stored again. Raise "
                            + DedupWindowLimits.sizeSetting(table.engine(), kind)
                                    .name());
                }
            }
        }
        return problems;
    }

    /** Logs the problems, and returns how long to wait before the next check. */
    public Duration warn() {
        List<String> problems = problems();
        problems.forEach(LOG::warn);
        return problems.isEmpty() ? PERIOD : BETWEEN_WARNINGS;
    }
}
