package io.shardgate.error;

/**
 * What sort of failure a caller has met, in no protocol's terms. Its {@link #isTransient()} decides whether a piece is
 * sent again or parked, and whether a producer should retry.
 */
public enum ErrorKind {
    /** The request or its rows are wrong. */
    INVALID(false),
    UNAUTHENTICATED(false),
    FORBIDDEN(false),
    NOT_FOUND(false),
    /** The request is well formed, but the state of the cluster does not allow it. */
    CONFLICT(false),
    TOO_LARGE(false),
    /** The body has a media type or a compression that is not supported. */
    UNSUPPORTED_ENCODING(false),
    /** An idempotency key has come again with other rows. */
    KEY_REUSED(false),
    /** The user has used up a quota. */
    THROTTLED(true),
    /** A fault of our own. The rows are not to blame, so they are sent again rather than parked. */
    INTERNAL(true),
    /** A disk, a replica, ZooKeeper or memory is not available now. */
    UNAVAILABLE(true);

    private final boolean isTransient;

    ErrorKind(boolean isTransient) {
        this.isTransient = isTransient;
    }

    /** Whether the failure can pass, so that the same request may succeed later. */
    public boolean isTransient() {
        return isTransient;
    }
}
