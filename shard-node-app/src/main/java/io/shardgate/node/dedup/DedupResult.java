package io.shardgate.node.dedup;

/** Whether a table has seen a block's rows in one partition before. The constants' names are sent between nodes. */
public enum DedupResult {
    NEW,
    DUPLICATE,
    /** The producer's token or key has been used for other rows. */
    CONFLICT
}
