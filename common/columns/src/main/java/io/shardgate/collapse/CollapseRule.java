package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import java.util.function.Supplier;

/**
 * How a table engine collapses rows that have the same sort key. Inserts, merges and {@code FINAL} all apply the rule,
 * so collapsing some of the rows early must not change the final result.
 */
public interface CollapseRule {
    CollapseRule NONE = (sorted, keys) -> sorted;

    /**
     * Combines the rows that have equal keys.
     *
     * @param sorted rows in key order, with the older first among equal keys
     * @param keys computes those rows' sort keys
     */
    Block combine(Block sorted, Supplier<SortKeys> keys);

    /**
     * Drops the rows whose values have cancelled out. Call it only once no further rows will be combined with these.
     */
    default Block prune(Block combined) {
        return combined;
    }
}
