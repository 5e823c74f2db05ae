package io.shardgate.querylog;

import io.shardgate.concurrent.TimeAndRandom;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * Where a request comes from.
 *
 * @param user empty if the login has failed
 * @param protocol the number that ClickHouse's column {@code interface} has for it
 * @param initialQueryId differs from {@code queryId} only in a shard's part of a query
 */
public record QueryOrigin(
        String user, String address, int port, int protocol, String queryId, String initialQueryId, String userAgent) {
    public static final int NO_PROTOCOL = 0;
    public static final int TCP = 1;
    public static final int HTTP = 2;

    private static final int MAX_TEXT_CHARS = 256;

    public QueryOrigin {
        user = Redaction.cut(user, MAX_TEXT_CHARS);
        queryId = Redaction.cut(queryId, MAX_TEXT_CHARS);
        initialQueryId = Redaction.cut(initialQueryId, MAX_TEXT_CHARS);
        userAgent = Redaction.cut(userAgent, MAX_TEXT_CHARS);
    }

    public static QueryOrigin of(String user, String address, int port, int protocol, String queryId, String agent) {
        return new QueryOrigin(user, address, port, protocol, queryId, queryId, agent);
    }

    /** A query ID need not be secret, so this avoids the lock of the secure generator in {@link UUID#randomUUID}. */
    public static String newQueryId() {
        RandomGenerator random = TimeAndRandom.current().random();
        return new UUID(random.nextLong(), random.nextLong()).toString();
    }

    public boolean startsQuery() {
        return queryId.equals(initialQueryId);
    }

    /** The name that a failed login gives is not kept, because it may be a password in the wrong field. */
    QueryOrigin withoutUser() {
        return new QueryOrigin("", address, port, protocol, queryId, initialQueryId, userAgent);
    }
}
