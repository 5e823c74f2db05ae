package io.shardgate.client;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import org.jspecify.annotations.Nullable;

/** A request got no response, so the server may or may not have acted on it. */
public final class NoResponseException extends Exception {
    private static final long serialVersionUID = 1;

    /** How far the request got. */
    public enum Kind {
        /** No connection was made, so the server never saw the request. */
        UNREACHABLE,
        /** The connection broke, or something other than the server answered. */
        CUT_OFF,
        /** The caller stopped waiting. */
        TOO_SLOW
    }

    private final Kind kind;

    public NoResponseException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    public Kind kind() {
        return kind;
    }

    public ShardgateException toShardgateException() {
        return ErrorCode.NETWORK_ERROR.exception(String.valueOf(getMessage()), this);
    }
}
