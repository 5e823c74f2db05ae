package io.shardgate.node.dedup;

/** What a table's windows say of a block's rows in one partition. Sent by name. */
public enum DedupResult {
    NEW,
    DUPLICATE,
    /** The producer's token or key has been used for other rows. */
    CONFLICT
}
