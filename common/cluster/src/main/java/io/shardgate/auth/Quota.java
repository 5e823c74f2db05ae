package io.shardgate.auth;

/** How fast a user may insert through one process. A limit of 0 is no limit. */
public record Quota(long rowsPerSecond, long bytesPerSecond) {
    public static final Quota NONE = new Quota(0, 0);
}
