package io.shardgate.backup;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * What one log held of a database at one position. A shard has one log for its Replicated tables, and each of its
 * replicas has one for the others.
 *
 * @param replica the replica from which the files are read
 * @param timeMicros the time of the log's last entry
 * @param schemaVersion the newest version of the schema under which an entry was decided
 * @param marks for each Kafka partition's source, the offset after the last one that is stored
 */
public record StoreSnapshot(
        int shard,
        String replica,
        boolean replicated,
        long position,
        long timeMicros,
        long schemaVersion,
        List<BackupFile> files,
        Map<UUID, Long> marks) {
    public static final VersionedJsonCodec<StoreSnapshot> FORMAT =
            new VersionedJsonCodec<>("A node's share of a backup", 1, StoreSnapshot.class);

    public StoreSnapshot {
        requireNonNull(replica, "a store has no replica");
        files = List.copyOf(files);
        marks = new TreeMap<>(marks);
    }
}
