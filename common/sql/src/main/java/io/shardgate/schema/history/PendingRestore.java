package io.shardgate.schema.history;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A restore that is still sending its files. No statement finds its tables, but the nodes keep what they have of them.
 *
 * @param startMillis when its first run began
 * @param resumedMillis when its latest run began
 * @param tables the IDs that its tables will have
 */
public record PendingRestore(String database, UUID backup, long startMillis, long resumedMillis, List<UUID> tables) {
    /** A restore that is not run again within this time counts as abandoned. */
    public static final Duration RETENTION = Duration.ofDays(7);

    Instant expiry() {
        return Instant.ofEpochMilli(resumedMillis).plus(RETENTION);
    }
}
