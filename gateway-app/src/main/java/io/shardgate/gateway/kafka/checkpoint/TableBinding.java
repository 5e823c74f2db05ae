package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.cluster.ClusterView;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;

/**
 * Ties a partition's checkpoint to the table that has its records, so that a reader notices a restore. The group's
 * commits are then ahead of the table, or belong to another cluster, and the partition must go back to the backup's
 * position.
 *
 * <ul>
 *   <li>A checkpoint names the ID of its table, and a restored table has a new ID. No range is sent to another table
 *       than its checkpoint names.
 *   <li>A checkpoint gets another table's ID only after a look for that table's {@link RestoredPositions}.
 *   <li>A restored partition goes on under a new source, whose marks the restore has set to those of the backup. Its
 *       first range reaches the highest of them, and is routed as it was before. So each shard stores exactly the rows
 *       that it lacks.
 * </ul>
 */
public final class TableBinding {
    private final KafkaSource source;
    private final TopicPartition partition;
    private final BrokerMetadata metadata;
    private final ClusterView cluster;
    private final Optional<RestoredPositions> restores;

    private volatile Lookup lastLookup = new Lookup(-1, Optional.empty());

    private record Lookup(long schemaVersion, Optional<UUID> table) {}

    /** @param restores empty if the back end restores no tables */
    public TableBinding(
            KafkaSource source,
            TopicPartition partition,
            BrokerMetadata metadata,
            ClusterView cluster,
            Optional<RestoredPositions> restores) {
        this.source = source;
        this.partition = partition;
        this.metadata = metadata;
        this.cluster = cluster;
        this.restores = restores;
    }

    /** Whether the source's name stands for another table in this schema than the checkpoint's. This makes no request. */
    public boolean isStale(PartitionCheckpoint checkpoint, Schema schema) {
        return tableIn(schema).filter(id -> !id.equals(checkpoint.table())).isPresent();
    }

    /**
     * Returns the checkpoint from which to fill the present table.
     *
     * @param origin the partition's ID
     * @param first the earliest offset that Kafka has
     */
    PartitionCheckpoint bind(PartitionCheckpoint latest, UUID origin, long first, List<String> warnings) {
        Schema schema = cluster.schema();
        if (!isStale(latest, schema)) {
            return latest;
        }
        UUID table = tableIn(schema).orElseThrow();
        Optional<RestoredPositions.Pending> position = pendingFor(table);
        if (position.isEmpty() && latest.table() != null && latest.offset() > first && isRestored(table, schema)) {
            warnings.add(
                    "The table was restored from a backup that has no position in this topic, so it may lack records"
                            + " before offset " + latest.offset() + ". To replay the topic, raise the epoch");
        }
        return position.map(pending -> restored(pending, schema, origin, first, warnings))
                .orElse(latest)
                .forTable(table);
    }

    /**
     * If a committed checkpoint has taken over from a restored position, runs the action and then retires that position.
     * A later reset of the group's offsets must not lead back to it.
     */
    void retirePosition(PartitionCheckpoint committed, Runnable action) {
        Optional.ofNullable(committed.table()).flatMap(this::pendingFor).ifPresent(pending -> {
            action.run();
            restores.orElseThrow().markResumed(pending);
        });
    }

    private PartitionCheckpoint restored(
            RestoredPositions.Pending pending, Schema schema, UUID origin, long first, List<String> warnings) {
        RestoredPositions.Topic topic = pending.topic();
        PartitionCheckpoint saved = pending.checkpoint().orElse(null);
        boolean isSameTopic = isPresentTopic(topic.topicId());
        if (!isSameTopic) {
            warnings.add(
                    "The table was restored from a backup of another topic of this name, so all records are stored as new ones");
        }
        if (saved == null || !isSameTopic || source.epoch() > topic.epoch()) {
            // The partition's own ID will not do as a source, since the shards may have its mark from before the
            // restore.
            Hash128 hash = Hash128.of(origin.toString()).combine(partition.topic());
            UUID fresh = topic.restore().newIdOf(new UUID(hash.high(), hash.low()));
            return PartitionCheckpoint.at(first, source.epoch(), origin, origin).forkedTo(fresh);
        }
        RangePlan range = saved.range();
        return new PartitionCheckpoint(
                source.epoch(),
                topic.restore().newIdOf(saved.source()),
                saved.offset(),
                false,
                range == null ? null : range.restored(schema.version(), saved.source()),
                saved.leaderEpoch(),
                origin,
                false,
                null);
    }

    private static boolean isRestored(UUID table, Schema schema) {
        return schema.findLocal(table).orElseThrow().definition().history().isRestored();
    }

    /** Before Kafka 2.8 a topic has no ID, and only its name can be compared. */
    private boolean isPresentTopic(String topicId) {
        Uuid present = metadata.describe(partition.topic()).topicId();
        return topicId.equals(present.toString())
                || present.equals(Uuid.ZERO_UUID)
                || topicId.equals(Uuid.ZERO_UUID.toString());
    }

    private Optional<RestoredPositions.Pending> pendingFor(UUID table) {
        return restores.flatMap(positions -> positions.find(table, source.group(), partition));
    }

    private Optional<UUID> tableIn(Schema schema) {
        if (restores.isEmpty() || !schema.isFormat2()) {
            return Optional.empty();
        }
        Lookup last = lastLookup;
        if (last.schemaVersion() != schema.version()) {
            last = new Lookup(schema.version(), source.storageIn(schema).map(LocalTable::id));
            lastLookup = last;
        }
        return last.table();
    }
}
