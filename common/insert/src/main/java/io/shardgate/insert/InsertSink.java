package io.shardgate.insert;

/** The destination of inserts. A gateway's sink routes the rows to the shards, and a node's commits them to a table. */
public interface InsertSink {
    /** Reads the whole insert before it queues or stores any of it, so that bad input stores nothing. */
    Receipt write(Insert insert);
}
