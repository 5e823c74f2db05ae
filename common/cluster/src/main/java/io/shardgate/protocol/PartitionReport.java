package io.shardgate.protocol;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.List;
import java.util.UUID;

/**
 * What a replica knows that bears on a {@link PartitionRequest}.
 *
 * @param time the time of the last entry in the log of the command's table
 * @param sourceRows how many rows the source has in the command's partitions
 * @param openSeries the earlier runs of the same command that are not known to have succeeded on every shard
 * @param closedSeries those that are
 */
public record PartitionReport(long time, long sourceRows, List<UUID> openSeries, List<UUID> closedSeries) {
    public static final VersionedJsonCodec<PartitionReport> FORMAT =
            new VersionedJsonCodec<>("A report on partitions", 1, PartitionReport.class);
}
