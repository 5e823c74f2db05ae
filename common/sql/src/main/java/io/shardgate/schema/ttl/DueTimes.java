package io.shardgate.schema.ttl;

import java.time.Instant;

/**
 * When some rows expire under a table's TTL, in seconds since 1970.
 *
 * @param first when the first of the rows, or of their values, expires
 * @param last when the last of the rows expires
 */
public record DueTimes(long first, long last) {
    public static final long NEVER = Long.MAX_VALUE;
    public static final DueTimes OF_NO_ROWS = new DueTimes(NEVER, 0);

    public DueTimes plus(DueTimes other) {
        return new DueTimes(Math.min(first, other.first), Math.max(last, other.last));
    }

    public boolean isAnyDue(Instant now) {
        return first <= now.getEpochSecond();
    }

    public boolean areAllDue(Instant now) {
        return last <= now.getEpochSecond();
    }
}
