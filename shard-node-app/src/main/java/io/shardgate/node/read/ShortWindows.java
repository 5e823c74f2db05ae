package io.shardgate.node.read;

import io.shardgate.cluster.Membership;
import io.shardgate.node.store.Stores;
import io.shardgate.node.window.WindowView;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.WindowKind;
import io.shardgate.schema.WindowLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds the dedup windows whose count is set, that are full and reach back so little that an ordinary retry may miss them. */
public final class ShortWindows {
    private static final Logger LOG = LoggerFactory.getLogger(ShortWindows.class);
    private static final Duration SHORT = Duration.ofMinutes(1);
    private static final Duration PERIOD = Duration.ofSeconds(10);
    private static final Duration BETWEEN_WARNINGS = Duration.ofMinutes(10);

    private final Stores stores;
    private final Membership cluster;

    public ShortWindows(Stores stores, Membership cluster) {
        this.stores = stores;
        this.cluster = cluster;
    }

    public List<String> problems() {
        Schema schema = cluster.knowsCluster() ? cluster.schema() : Schema.INITIAL;
        List<String> problems = new ArrayList<>();
        for (LocalTable table : schema.all(LocalTable.class)) {
            for (WindowKind kind : List.of(WindowKind.MAIN, WindowKind.ASYNC)) {
                WindowView window = stores.of(table, schema).windowOf(table, kind);
                WindowLimits limits = window.limits();
                Duration horizon = limits.isCountSet() && !limits.isOff() ? window.horizon() : SHORT;
                if (horizon.compareTo(SHORT) < 0 && horizon.toSeconds() < limits.seconds()) {
                    problems.add("The dedup window of " + table.name() + " is full at " + limits.blocks()
                            + " block IDs and reaches back only "
                            + horizon.toSeconds() + " s, so a later retry would be stored again. Raise "
                            + WindowLimits.sizeSetting(table.engine(), kind).name());
                }
            }
        }
        return problems;
    }

    /** Logs the problems, and says when to look again. */
    public Duration warn() {
        List<String> problems = problems();
        problems.forEach(LOG::warn);
        return problems.isEmpty() ? PERIOD : BETWEEN_WARNINGS;
    }
}
