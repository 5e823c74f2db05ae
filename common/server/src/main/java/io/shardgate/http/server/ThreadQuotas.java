package io.shardgate.http.server;

/**
 * How many of the web server's threads each kind of request may hold. A client decides how long it holds one, so the
 * shares leave an eighth of the threads free for probes and refusals.
 */
public record ThreadQuotas(int threads) {
    /** Inserts and statements are admitted while fewer requests than this are running. */
    public int statements() {
        return Math.max(1, threads / 2);
    }

    /** The same for other requests, so that stalled producers hold up neither replication nor monitoring. */
    public int requests() {
        return statements() + threads / 8;
    }

    /** How many more threads may read the rest of a body whose request has been answered. */
    public int unreadBodies() {
        return threads / 4;
    }
}
