package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import java.util.function.Supplier;

/** What an engine makes of rows with equal sort keys. Collapsing some of them first changes nothing in the end. */
public interface CollapseRule {
    CollapseRule NONE = (sorted, keys) -> sorted;

    /** @param sorted rows in the key's order, the older first among equals */
    Block combine(Block sorted, Supplier<SortKeys> keys);

    /** Drops the rows that have cancelled out. For rows that no other will be combined with. */
    default Block prune(Block combined) {
        return combined;
    }
}
