package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One step of a command on partitions, as it is sent to one replica. The answer is a {@link PartitionReport}.
 *
 * @param id is drawn each time that a statement is run. A shard runs a command with one ID at most once.
 * @param series the ID of the failed {@code ATTACH … FROM} that this command completes, or else {@code id}
 * @param inspectedAt the {@link PartitionReport#time} that the replicas which share the log gave in the first step
 */
public record PartitionRequest(Step step, Command command, long schemaVersion, UUID id, UUID series, long inspectedAt) {
    public static final VersionedJsonCodec<PartitionRequest> FORMAT =
            new VersionedJsonCodec<>("A command on partitions", 1, PartitionRequest.class);

    /** The constants' names are sent, so they must not change. */
    public enum Step {
        /** Changes nothing. */
        INSPECT,
        RUN,
        /** Says that every shard has run the series, so that the same statement is a new one from now on. */
        CLOSE
    }

    /** The constants' names are sent, so they must not change. */
    public enum Kind {
        DROP,
        DETACH,
        DROP_DETACHED,
        ATTACH,
        ATTACH_FROM,
        REPLACE,
        MOVE
    }

    /**
     * @param table the table that gets the rows, or the only table that the command has
     * @param source the table that the rows come from, or else {@code table}
     * @param partition the partition's ID, or null for all partitions
     */
    public record Command(
            Kind kind, UUID table, UUID source, @Nullable String partition) {
        public boolean selects(String other) {
            return partition == null || partition.equals(other);
        }
    }
}
