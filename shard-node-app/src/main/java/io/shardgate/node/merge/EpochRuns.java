package io.shardgate.node.merge;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.node.state.Part;
import io.shardgate.schema.LocalTable;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a merge from collapsing rows that were stored under different shard weights. Between two such rows of a key,
 * another shard may have stored a third, and {@code FINAL} across the shards must be able to put the three in order.
 */
final class EpochRuns {
    private EpochRuns() {}

    /** Splits adjacent parts into the runs that may each be merged into one part. */
    static List<List<Part>> of(LocalTable table, List<Part> parts) {
        List<List<Part>> runs = new ArrayList<>();
        for (int from = 0, to = 1; from < parts.size(); to++) {
            if (to == parts.size()
                    || (table.collapse() != CollapseRule.NONE
                            && parts.get(to).epoch() != parts.get(from).epoch())) {
                runs.add(parts.subList(from, to));
                from = to;
            }
        }
        return runs;
    }
}
