package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.node.dedup.DedupLookup;
import org.jspecify.annotations.Nullable;

/** One partition's rows of a piece. Two are equal only if they are the same, which is how written parts are reused. */
final class PartitionRows {
    private final String partition;
    private final Block received;
    private final @Nullable Block sorted;
    private final @Nullable DedupLookup lookup;

    /** @param sorted the rows as they are stored, if that has been worked out */
    PartitionRows(String partition, Block received, @Nullable Block sorted, @Nullable DedupLookup lookup) {
        this.partition = partition;
        this.received = received;
        this.sorted = sorted;
        this.lookup = lookup;
    }

    String partition() {
        return partition;
    }

    /** The rows as views see them. */
    Block received() {
        return received;
    }

    Block stored() {
        return sorted == null ? received : sorted;
    }

    boolean isSorted() {
        return sorted != null;
    }

    /** Null where nothing is deduplicated. */
    @Nullable
    DedupLookup lookup() {
        return lookup;
    }
}
