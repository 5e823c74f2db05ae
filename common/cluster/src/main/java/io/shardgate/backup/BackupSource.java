package io.shardgate.backup;

import io.shardgate.binary.VersionedJsonCodec;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** One replica, as a backup reads from it. */
public interface BackupSource {
    /** How long a pin lasts unless it is renewed. */
    Duration LEASE = Duration.ofMinutes(2);

    /**
     * @param replicated whether the shard's log is meant, or the replica's own
     * @param sources the Kafka partitions' sources whose marks are wanted
     */
    record PinRequest(UUID backup, long schemaVersion, boolean replicated, List<UUID> tables, Set<UUID> sources) {
        public static final VersionedJsonCodec<PinRequest> FORMAT =
                new VersionedJsonCodec<>("A request to pin a backup", 1, PinRequest.class);
    }

    /** @param isOver whether to end the lease instead of renewing it */
    record LeaseRequest(UUID backup, boolean isOver) {
        public static final VersionedJsonCodec<LeaseRequest> FORMAT =
                new VersionedJsonCodec<>("A request about a backup's lease", 1, LeaseRequest.class);
    }

    /** @param path as {@link BackupFile#path} gives it */
    record ReadRequest(UUID backup, String path) {
        public static final VersionedJsonCodec<ReadRequest> FORMAT =
                new VersionedJsonCodec<>("A request for a backup's file", 1, ReadRequest.class);
    }

    /** Lists what the tables hold at the log's present end, and keeps those files for the time of a lease. */
    StoreSnapshot pin(PinRequest request) throws IOException;

    /** Does nothing if the replica has pinned nothing for that backup. */
    void updateLease(LeaseRequest request);

    void read(ReadRequest request, OutputStream out) throws IOException;
}
