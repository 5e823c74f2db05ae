package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.backup.TopicPosition;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.Uuid;

/**
 * What a source's group has committed in one topic.
 *
 * @param table the table that the source names, whose sharding key routes the rows
 */
public record CommittedTopic(TableName table, TopicPosition commits) {
    /** Reads the commits of those sources that fill tables of the database. It throws unless each partition has a checkpoint. */
    public static List<CommittedTopic> readAll(
            List<KafkaSource> sources, String database, Schema schema, BrokerMetadata metadata) {
        List<CommittedTopic> topics = new ArrayList<>();
        for (KafkaSource source : sources) {
            source.storageIn(schema)
                    .filter(storage -> storage.name().database().equals(database))
                    .ifPresent(storage -> source.topics()
                            .forEach(name ->
                                    topics.add(read(source, storage.id(), describe(name, metadata), metadata))));
        }
        return topics;
    }

    static ShardgateException unsettled(String topic, int partition, String reason) {
        return ErrorCode.UNFINISHED.exception(
                "Partition " + partition + " of " + topic + " has no position that a backup could keep: " + reason);
    }

    /** Tells this topic from the others that are read. */
    List<String> key() {
        return List.of(commits.group(), commits.topic());
    }

    /** Whether both bring one topic into one table, as they do when a source's group has been renamed. */
    boolean feedsSameTableAs(CommittedTopic other) {
        return commits.table().equals(other.commits.table()) && commits.topic().equals(other.commits.topic());
    }

    Optional<PartitionCheckpoint> checkpointOf(int partition) {
        return Optional.ofNullable(commits.checkpoints().get(partition)).flatMap(PartitionCheckpoint::in);
    }

    private static CommittedTopic read(
            KafkaSource source, UUID storage, TopicDescription topic, BrokerMetadata metadata) {
        Map<TopicPartition, OffsetAndMetadata> commits = metadata.commitsOf(source.group());
        Map<Integer, String> checkpoints = new TreeMap<>();
        for (TopicPartitionInfo each : topic.partitions()) {
            OffsetAndMetadata commit = commits.get(new TopicPartition(topic.name(), each.partition()));
            if (commit == null
                    || PartitionCheckpoint.in(commit)
                            .filter(found -> storage.equals(found.table())
                                    && found.epoch() == source.epoch()
                                    && !found.retiring())
                            .isEmpty()) {
                throw unsettled(
                        topic.name(),
                        each.partition(),
                        "no gateway has resumed it for " + source.table() + " yet. system.kafka_consumers says why");
            }
            checkpoints.put(each.partition(), commit.metadata());
        }
        return new CommittedTopic(
                source.table(),
                new TopicPosition(
                        storage,
                        source.group(),
                        topic.name(),
                        topic.topicId().toString(),
                        source.epoch(),
                        checkpoints));
    }

    /** A topic that does not exist yet counts as one without partitions, so a restored source reads it from its start. */
    private static TopicDescription describe(String topic, BrokerMetadata metadata) {
        try {
            return metadata.describe(topic);
        } catch (ShardgateException failure) {
            if (failure.code() == ErrorCode.BAD_ARGUMENTS) {
                return new TopicDescription(topic, false, List.of(), Set.of(), Uuid.ZERO_UUID);
            }
            throw failure.withMessage("The backup needs the position in the topic " + topic + ". " + failure.message());
        }
    }
}
