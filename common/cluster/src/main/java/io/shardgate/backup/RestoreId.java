package io.shardgate.backup;

import io.shardgate.rowhash.Hash128;
import java.util.UUID;

/**
 * Identifies one restore of a backup, however often it is resumed.
 *
 * @param startMillis when its first run began
 */
public record RestoreId(UUID backup, long startMillis) {
    /**
     * Returns the ID that a table or a Kafka partition's source has after this restore. The old IDs cannot serve, since
     * the same cluster may still know them, with the rows and marks from after the backup.
     */
    public UUID newIdOf(UUID old) {
        Hash128 hash = Hash128.of(backup.toString()).combine(startMillis).combine(old.toString());
        return new UUID(hash.high(), hash.low());
    }
}
