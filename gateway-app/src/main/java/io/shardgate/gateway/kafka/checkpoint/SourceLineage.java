package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry.Fork;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.Schema;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the source ID under which the shards keep one partition's mark. The shards drop whatever a mark covers, so
 * under one source an offset must always mean the same record.
 *
 * <p>The source is the {@linkplain KafkaSource#idOf partition's ID} for as long as that rule holds. Otherwise the
 * partition <i>forks</i>: it continues under a new source. That happens when Kafka has truncated its log. It also
 * happens for a topic without an ID, because all such topics of a group give their partitions the same IDs.
 *
 * <p>Forks need format 2. A gateway of format 1 would take a fork for another topic, and store its records again.
 */
public final class SourceLineage {
    private static final Duration BETWEEN_REGISTRY_CHECKS = Duration.ofMinutes(1);

    private final KafkaSource source;
    private final BrokerMetadata metadata;
    private final ForkRegistry forks;
    private final TableBinding binding;
    private final ClusterView cluster;
    private final TopicPartition partition;
    /** The partition's ID if its topic has none. */
    private final UUID idWithoutTopicId;
    /** The partition's name in the registry, which is a stored format. */
    private final Hash128 registryKey;

    private Deadline registryCheck = Deadline.after(Duration.ZERO);

    public SourceLineage(
            KafkaSource source,
            TopicPartition partition,
            BrokerMetadata metadata,
            ForkRegistry forks,
            Optional<RestoredPositions> restores,
            ClusterView cluster) {
        this.source = source;
        this.metadata = metadata;
        this.forks = forks;
        this.cluster = cluster;
        this.partition = partition;
        binding = new TableBinding(source, partition, metadata, cluster, restores);
        idWithoutTopicId = source.idOf(Uuid.ZERO_UUID, partition.partition());
        registryKey = Hash128.of(source.group())
                .combine(partition.topic())
                .combine(partition.partition())
                .combine(source.epoch());
    }

    public TopicPartition partition() {
        return partition;
    }

    /** Whether the checkpoint must be found anew, because the source's table has been replaced. This makes no request. */
    public boolean isForOtherTable(PartitionCheckpoint checkpoint, Schema schema) {
        return binding.isStale(checkpoint, schema);
    }

    public boolean canFork() {
        return cluster.schema().isFormat2();
    }

    /** Whether the partition must fork before its next range. This makes no request. */
    public boolean mustFork(PartitionCheckpoint checkpoint) {
        // A rewound partition must not fork: a new source has no mark, so the replayed records would be stored twice.
        return checkpoint.retiring()
                || (checkpoint.source().equals(idWithoutTopicId) && !checkpoint.mayBeRewound() && canFork());
    }

    /**
     * Finds the checkpoint for the topic and the table that have these names now.
     *
     * @param id the {@linkplain #currentId partition's ID}
     * @param known this reader's own checkpoint, which is never behind the committed one
     * @param first the earliest offset that Kafka has
     */
    PartitionCheckpoint latest(UUID id, @Nullable PartitionCheckpoint known, long first, List<String> warnings) {
        PartitionCheckpoint ofGroup = latestOfGroup(id, known, first, warnings);
        PartitionCheckpoint bound = binding.bind(ofGroup, id, first, warnings);
        if (!bound.source().equals(ofGroup.source())) {
            registryCheck = Deadline.after(Duration.ZERO);
        }
        return bound;
    }

    private PartitionCheckpoint latestOfGroup(
            UUID id, @Nullable PartitionCheckpoint known, long first, List<String> warnings) {
        if (known != null && isOfTopic(known, id)) {
            return retireIfShared(known);
        }
        Optional<OffsetAndMetadata> commit = Optional.ofNullable(commits().get(partition));
        Optional<PartitionCheckpoint> committed = commit.flatMap(PartitionCheckpoint::in);
        if (committed.isEmpty()) {
            PartitionCheckpoint start = withoutMetadata(id, commit, first);
            commit.filter(reset -> reset.offset() < start.offset())
                    .ifPresent(reset ->
                            warnings.add("The offsets have gone back to records that were stored before. Offsets "
                                    + reset.offset() + " to " + (start.offset() - 1)
                                    + " are not read again. To replay a topic, raise the epoch"));
            return retireIfShared(start);
        }
        PartitionCheckpoint last = committed.get();
        if (last.epoch() > source.epoch()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The group is at epoch " + last.epoch()
                    + ", and this gateway's source at epoch " + source.epoch() + ". Raise it");
        }
        // A checkpoint of an earlier epoch, or of an earlier topic of this name, says nothing of this source.
        boolean isOurs = last.epoch() == source.epoch() && isOfTopic(last, id);
        return retireIfShared(isOurs ? last : withoutMetadata(id, Optional.empty(), first));
    }

    UUID currentId() {
        return source.idOf(metadata.describe(partition.topic()).topicId(), partition.partition());
    }

    /** Throws if the topic has been created anew. Call it after a fetch, to prove which topic the records came from. */
    public void checkTopic(PartitionCheckpoint checkpoint) {
        if (!isOfTopic(checkpoint, currentId())) {
            throw ErrorCode.BAD_ARGUMENTS.exception("The topic has been created anew, and is read from its start");
        }
    }

    /**
     * Forks the source. The new ID depends only on the old one and the offset, so a fork whose commit was lost is
     * repeated exactly.
     */
    PartitionCheckpoint fork(PartitionCheckpoint checkpoint) {
        Hash128 hash = Hash128.of(checkpoint.source().toString())
                .combine(partition.topic())
                .combine(checkpoint.offset());
        return register(checkpoint.forkedTo(new UUID(hash.high(), hash.low())));
    }

    /** Returns true about once a minute for a partition that has forked, while ZooKeeper can be reached. */
    public boolean isRegistryCheckDue(PartitionCheckpoint checkpoint) {
        if (checkpoint.source().equals(checkpoint.origin())
                || !registryCheck.hasPassed()
                || cluster.outage().isPresent()) {
            return false;
        }
        registryCheck = Deadline.after(BETWEEN_REGISTRY_CHECKS);
        return true;
    }

    /**
     * Registers the fork if a restore has made it, or if ZooKeeper has lost it. Otherwise a later reset of the offsets would return to the old
     * mark. Returns whether the fork is registered now.
     */
    public boolean keepRegistered(PartitionCheckpoint forked) {
        try {
            binding.retirePosition(forked, () -> register(forked));
            if (forks.find(registryKey).isEmpty()) {
                register(forked);
            }
            return true;
        } catch (ShardgateException unreachable) {
            return false;
        }
    }

    /**
     * Registers the fork of a topic without an ID again before its first range. The topic may have been empty when it
     * forked, and so had no first record to identify it.
     */
    public void beforeSending(PartitionCheckpoint start) {
        if (start.offset() == 0
                && start.origin().equals(idWithoutTopicId)
                && !start.source().equals(idWithoutTopicId)) {
            register(start);
        }
    }

    /** Tells the registry that the shards have the range from this checkpoint to that offset. */
    public void afterSending(PartitionCheckpoint start, long end) {
        forks.noteStored(registryKey, () -> forkAt(start, end));
    }

    /**
     * Whether the checkpoint belongs to the present topic. If either has no topic ID, as before an upgrade of Kafka, an
     * existing commit is the proof, because Kafka deletes commits with their topic.
     */
    private boolean isOfTopic(PartitionCheckpoint checkpoint, UUID id) {
        return areComparable(checkpoint.origin(), id)
                ? checkpoint.origin().equals(id)
                : commits().containsKey(partition);
    }

    private boolean areComparable(UUID origin, UUID id) {
        return !origin.equals(idWithoutTopicId) && !id.equals(idWithoutTopicId);
    }

    /**
     * Builds a checkpoint where Kafka holds none of ours.
     *
     * @param commit an offset that a tool or another program has committed
     */
    private PartitionCheckpoint withoutMetadata(UUID id, Optional<OffsetAndMetadata> commit, long first) {
        long offset = commit.map(OffsetAndMetadata::offset).orElse(first);
        boolean looksNew = commit.isEmpty() && first == 0;
        Optional<Fork> registered = forks.find(registryKey);
        Optional<Fork> ours = registered.filter(fork ->
                areComparable(fork.origin(), id) ? fork.origin().equals(id) : !looksNew || hasFirstRecordOf(fork));
        if (ours.isPresent()) {
            Fork fork = ours.get();
            return PartitionCheckpoint.at(
                    Math.max(offset, fork.offset()), source.epoch(), fork.origin(), fork.source());
        }
        if (id.equals(idWithoutTopicId) && looksNew && (canFork() || registered.isPresent())) {
            return register(PartitionCheckpoint.at(
                    offset, source.epoch(), id, TimeAndRandom.current().newId()));
        }
        return PartitionCheckpoint.at(offset, source.epoch(), id, id);
    }

    /**
     * Retires a source that several topics without IDs would share, because the shards would drop each other's records.
     */
    private PartitionCheckpoint retireIfShared(PartitionCheckpoint checkpoint) {
        if (!checkpoint.source().equals(idWithoutTopicId) || !hasOtherTopics()) {
            return checkpoint;
        }
        if (!canFork()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("Kafka gives its topics no IDs, and the group " + source.group()
                    + " reads several. The shards can tell those apart from format 2 on. Finish the cluster's upgrade");
        }
        return checkpoint.retiringAt(checkpoint.reached());
    }

    private boolean hasOtherTopics() {
        return source.topics().size() > 1
                || commits().keySet().stream().anyMatch(each -> !each.topic().equals(partition.topic()));
    }

    private boolean hasFirstRecordOf(Fork fork) {
        return fork.firstTimestamp() >= 0 && fork.firstTimestamp() == firstTimestamp();
    }

    private PartitionCheckpoint register(PartitionCheckpoint forked) {
        forks.put(registryKey, forkAt(forked, forked.offset()));
        return forked;
    }

    private Fork forkAt(PartitionCheckpoint checkpoint, long offset) {
        long timestamp = checkpoint.origin().equals(idWithoutTopicId) ? firstTimestamp() : -1;
        return new Fork(checkpoint.origin(), checkpoint.source(), offset, timestamp);
    }

    private long firstTimestamp() {
        return metadata.offsetOf(partition, OffsetSpec.forTimestamp(0)).timestamp();
    }

    private Map<TopicPartition, OffsetAndMetadata> commits() {
        return metadata.commitsOf(source.group());
    }
}
