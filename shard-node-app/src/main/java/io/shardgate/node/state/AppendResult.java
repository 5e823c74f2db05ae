package io.shardgate.node.state;

import io.shardgate.error.ShardgateException;

/** What became of an attempt to append an entry. */
public sealed interface AppendResult {
    enum Known implements AppendResult {
        COMMITTED,
        /** Its author chose not to append, on the state that it was shown. */
        DECLINED
    }

    /** It may be in the log, or may yet get there. */
    record Unknown(ShardgateException reason) implements AppendResult {}
}
