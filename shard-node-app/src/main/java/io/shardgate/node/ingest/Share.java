package io.shardgate.node.ingest;

import io.shardgate.data.Block;
import io.shardgate.node.window.Probe;
import org.jspecify.annotations.Nullable;

/** One partition's rows of a piece. Two are equal only if they are the same, which is how written parts are reused. */
final class Share {
    private final String partition;
    private final Block received;
    private final @Nullable Block sorted;
    private final @Nullable Probe probe;

    /** @param sorted the rows as they are stored, if that has been worked out */
    Share(String partition, Block received, @Nullable Block sorted, @Nullable Probe probe) {
        this.partition = partition;
        this.received = received;
        this.sorted = sorted;
        this.probe = probe;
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
    Probe probe() {
        return probe;
    }
}
