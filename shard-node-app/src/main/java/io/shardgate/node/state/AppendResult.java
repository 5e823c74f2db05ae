package io.shardgate.node.state;

import io.shardgate.error.ShardgateException;

/** The result of an attempt to append a log entry. */
public sealed interface AppendResult {
    enum Known implements AppendResult {
        COMMITTED,
        /** The proposer saw the current state and chose to append nothing. */
        DECLINED
    }

    /** The append got no answer. The entry may be in the log, or may still get there. */
    record Unknown(ShardgateException reason) implements AppendResult {}
}
