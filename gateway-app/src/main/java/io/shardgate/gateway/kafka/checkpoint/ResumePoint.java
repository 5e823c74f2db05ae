package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a reader resumes a partition, found by comparing its checkpoint with what Kafka's log holds now.
 *
 * @param lostOffsets how many offsets retention removed before they were stored
 * @param warnings what the operator must be told
 * @param isIdle whether there is nothing to read
 */
public record ResumePoint(PartitionCheckpoint checkpoint, long lostOffsets, List<String> warnings, boolean isIdle) {
    /** Stands for the offset of a truncation that Kafka has reported without one. */
    public static final long UNKNOWN_OFFSET = Long.MAX_VALUE;

    /**
     * @param known this reader's own checkpoint, which is never behind the committed one
     * @param divergence the offset from which this reader has found the log to differ from what it read before
     */
    public static ResumePoint find(
            SourceLineage lineage,
            BrokerMetadata metadata,
            TopicPartition partition,
            @Nullable PartitionCheckpoint known,
            OptionalLong divergence) {
        UUID id = lineage.currentId();
        long first = metadata.offsetOf(partition, OffsetSpec.earliest()).offset();
        List<String> warnings = new ArrayList<>();
        PartitionCheckpoint checkpoint = lineage.latest(id, known, first, warnings);
        ListOffsetsResultInfo end = metadata.offsetOf(partition, OffsetSpec.latest());

        boolean isKnown = known != null && known.source().equals(checkpoint.source());
        checkpoint = survivingPartOf(checkpoint, end, isKnown ? divergence : OptionalLong.empty(), warnings);
        if (checkpoint.retiring() && !lineage.canFork()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Kafka has truncated the partition at offset "
                    + checkpoint.reached() + ". The shards can store other records at offsets that they have had"
                    + " from format 2 on. Finish the cluster's upgrade");
        }
        if (checkpoint.range() == null && lineage.mustFork(checkpoint)) {
            checkpoint = lineage.fork(checkpoint);
        }
        long lost = Math.max(0, first - checkpoint.offset());
        if (lost > 0) {
            warnings.add(
                    "Kafka removed offsets " + checkpoint.offset() + " to " + (first - 1) + " before they were stored");
            checkpoint = checkpoint.movedTo(first, null);
        }
        if (checkpoint.leaderEpoch() == null && checkpoint.offset() == end.offset()) {
            // An idle partition has no record to take the leader epoch from.
            checkpoint = checkpoint.movedTo(end.offset(), end.leaderEpoch().orElse(null));
        }
        return new ResumePoint(checkpoint, lost, warnings, checkpoint.offset() >= end.offset());
    }

    /** Cuts the checkpoint back to the offsets that Kafka's log still has, and retires its source if any are gone. */
    private static PartitionCheckpoint survivingPartOf(
            PartitionCheckpoint checkpoint, ListOffsetsResultInfo end, OptionalLong divergence, List<String> warnings) {
        Integer read = checkpoint.leaderEpoch();
        if (read != null && read > end.leaderEpoch().orElse(read)) {
            // This broker is probably a stale leader, so its short log does not prove a truncation.
            throw ErrorCode.NETWORK_ERROR.exception("The partition's leader is at leader epoch "
                    + end.leaderEpoch().orElseThrow() + ", and the group has read records of leader epoch " + read
                    + ". If Kafka has lost the topic's history, raise the source's epoch");
        }
        // New records may have refilled the log. A seek with the leader epoch finds out where they begin.
        boolean willBeValidated = read != null && end.leaderEpoch().isPresent() && divergence.isEmpty();
        long cut = willBeValidated
                ? Math.max(end.offset(), checkpoint.offset())
                : Math.min(end.offset(), divergence.orElse(UNKNOWN_OFFSET));
        PartitionCheckpoint kept = willBeValidated ? checkpoint : checkpoint.movedTo(checkpoint.offset(), null);
        if (cut >= checkpoint.reached()) {
            return kept;
        }
        boolean isExact = willBeValidated || divergence.orElse(UNKNOWN_OFFSET) != UNKNOWN_OFFSET;
        warnings.add("Kafka has truncated the partition at offset " + cut + (isExact ? "" : " or before")
                + ", and the group had reached " + checkpoint.reached()
                + ". The table keeps its rows, and the records from offset " + cut + " on are stored as new ones");
        return kept.retiringAt(cut);
    }
}
