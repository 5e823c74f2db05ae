package io.shardgate.insert;

/** Where inserts go: to the shards at a gateway, into a table at a node. */
public interface InsertSink {
    /** Reads all of the insert before it hands any of it over, so that bad input stores nothing. */
    Receipt write(Insert insert);
}
