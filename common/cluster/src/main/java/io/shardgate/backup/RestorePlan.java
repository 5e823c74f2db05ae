package io.shardgate.backup;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.List;

/** What remains to be uploaded for a restore, and to which replicas. */
public record RestorePlan(RestoreId id, List<Upload> uploads, List<String> warnings) {
    public static final VersionedJsonCodec<RestorePlan> FORMAT =
            new VersionedJsonCodec<>("The plan of a restore", 1, RestorePlan.class);

    /** @param doneBytes how much this replica has from earlier runs */
    public record Upload(int shard, String replica, long doneBytes, StoreRestore remainder) {}
}
