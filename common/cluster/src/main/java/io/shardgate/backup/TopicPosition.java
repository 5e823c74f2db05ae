package io.shardgate.backup;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * Where a Kafka source must go on in one topic, if its table is restored.
 *
 * @param table the ID of the local table that the source fills
 * @param topicId the topic's ID in Kafka
 * @param checkpoints for each partition, the metadata of a commit from which it can be resumed
 */
public record TopicPosition(
        UUID table, String group, String topic, String topicId, int epoch, Map<Integer, String> checkpoints) {
    public TopicPosition {
        requireNonNull(table, "a Kafka position has no table");
        requireNonNull(group, "a Kafka position has no group");
        requireNonNull(topic, "a Kafka position has no topic");
        requireNonNull(topicId, "a Kafka position has no topic ID");
        checkpoints = new TreeMap<>(checkpoints);
    }
}
