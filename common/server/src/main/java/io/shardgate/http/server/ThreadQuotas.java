package io.shardgate.http.server;

/**
 * How many of Tomcat's threads each kind of request may hold. A slow client can hold a thread for as long as it likes,
 * so the quotas leave an eighth of the threads free for probes and refusals.
 */
public record ThreadQuotas(int threads) {
    /** Inserts and statements are admitted while fewer requests than this are running. */
    public int statements() {
        return Math.max(1, threads / 2);
    }

    /** How many of the statements may wait for another server, so that long queries leave the rest to inserts. */
    public int passedThrough() {
        return Math.max(1, statements() / 2);
    }

    /** The limit for other requests. It is higher, so stalled producers block neither replication nor monitoring. */
    public int requests() {
        return statements() + threads / 8;
    }

    /** How many more threads may read the rest of a body whose request has been answered. */
    public int unreadBodies() {
        return threads / 4;
    }
}
