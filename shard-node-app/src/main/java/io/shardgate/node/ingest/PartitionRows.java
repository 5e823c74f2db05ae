package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.node.dedup.DedupLookup;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a piece that belong to one partition. Instances are compared by identity, which is how a new plan
 * recognises the parts that were written for an earlier one.
 */
final class PartitionRows {
    private final String partition;
    private final Block received;
    private final @Nullable Block sorted;
    private final @Nullable DedupLookup lookup;

    /** @param sorted the rows in their stored form, or null if they are sorted only when the part is written */
    PartitionRows(String partition, Block received, @Nullable Block sorted, @Nullable DedupLookup lookup) {
        this.partition = partition;
        this.received = received;
        this.sorted = sorted;
        this.lookup = lookup;
    }

    String partition() {
        return partition;
    }

    /** Returns the rows as they arrived, which is how views see them. */
    Block received() {
        return received;
    }

    Block stored() {
        return sorted == null ? received : sorted;
    }

    boolean isSorted() {
        return sorted != null;
    }

    /** Returns the lookup of the rows' block ID, or null if the rows are not deduplicated. */
    @Nullable
    DedupLookup lookup() {
        return lookup;
    }
}
