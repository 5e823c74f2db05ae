package io.shardgate.gateway.kafka.client;

import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** What a gateway asks the brokers outside of its consumers. Each call blocks, and throws a catalogued error. */
public interface BrokerMetadata {
    /** Describes a topic. Its ID tells it from an earlier topic of that name, but is always zero before Kafka 2.8. */
    TopicDescription describe(String topic);

    Map<TopicPartition, OffsetAndMetadata> commitsOf(String group);

    /** The partitions that the group's members have, or nothing unless it is stable. */
    Optional<Set<TopicPartition>> assignedIn(String group);

    ListOffsetsResultInfo offsetOf(TopicPartition partition, OffsetSpec which);

    /** Fetches one record again, if Kafka still has it. */
    Optional<FetchedRecord> recordAt(TopicPartition partition, long offset);

    /** Returns the last stable offsets of some partitions of a topic, up to which a consumer can read. */
    Map<TopicPartition, ListOffsetsResultInfo> readableEnds(String topic, Collection<TopicPartition> partitions);
}
