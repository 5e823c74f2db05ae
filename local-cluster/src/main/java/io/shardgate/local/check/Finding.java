package io.shardgate.local.check;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.util.Set;

/** One thing in a script that Shardgate refuses. */
record Finding(int line, ErrorCode code, String message) {
    private static final Set<ErrorCode> MISSING_FEATURES = Set.of(
            ErrorCode.CLUSTER_DOESNT_EXIST,
            ErrorCode.NOT_IMPLEMENTED,
            ErrorCode.SYNTAX_ERROR,
            ErrorCode.UNKNOWN_FUNCTION,
            ErrorCode.UNKNOWN_SETTING,
            ErrorCode.UNKNOWN_STORAGE,
            ErrorCode.UNKNOWN_TYPE);

    /** @param line where the refused text starts. A syntax error knows its line better. */
    static Finding of(int line, ShardgateException refusal) {
        return new Finding((Integer) refusal.details().getOrDefault("line", line), refusal.code(), refusal.message());
    }

    /** Whether this would be refused whatever became of the text before it. */
    boolean standsAlone() {
        return MISSING_FEATURES.contains(code);
    }
}
