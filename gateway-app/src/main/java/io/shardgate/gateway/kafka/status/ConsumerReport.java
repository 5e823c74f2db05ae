package io.shardgate.gateway.kafka.status;

import io.shardgate.auth.User;
import io.shardgate.gateway.kafka.source.KafkaSource;
import java.util.List;

/**
 * One Kafka partition at one gateway, as the REST API shows it.
 *
 * @param partitionId -1 for a topic of which the gateway reads no partition
 */
public record ConsumerReport(
        String database,
        String table,
        String groupId,
        String topic,
        int partitionId,
        long lag,
        boolean isPaused,
        String pauseReason,
        String lastWarning,
        long rows,
        long deadLetters) {
    /** Describes the partitions whose tables the user may see. */
    public static List<ConsumerReport> of(List<PartitionStatus> statuses, User user) {
        return PartitionStatus.shownTo(user, statuses).stream()
                .map(ConsumerReport::of)
                .toList();
    }

    private static ConsumerReport of(PartitionStatus status) {
        KafkaSource source = status.source();
        return new ConsumerReport(
                source.table().database(),
                source.table().table(),
                source.group(),
                status.topic(),
                status.partition(),
                status.lag(),
                status.isPaused(),
                status.pauseReason(),
                status.warning().map(PartitionStatus.Warning::text).orElse(""),
                status.count(PartitionCounter.ROWS),
                status.count(PartitionCounter.DEAD_LETTERS));
    }
}
