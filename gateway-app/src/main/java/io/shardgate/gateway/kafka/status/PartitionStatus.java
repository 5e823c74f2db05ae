package io.shardgate.gateway.kafka.status;

import io.shardgate.gateway.kafka.source.KafkaSource;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * The state of one partition that this gateway reads, or of a topic of which it reads no partition.
 *
 * @param partition {@link #NONE} for such a topic
 * @param offset the first offset that is not stored yet, or {@link #NONE} while that is unknown
 * @param lag how many offsets wait, as of a second ago
 * @param pauseReason empty unless the partition is paused
 * @param warning the last warning about skipped records
 */
public record PartitionStatus(
        KafkaSource source,
        String topic,
        int partition,
        long offset,
        long lag,
        String pauseReason,
        Map<PartitionCounter, Long> counts,
        Optional<Warning> warning) {
    public static final int NONE = -1;

    public record Warning(Instant time, String text) {}

    public boolean isPaused() {
        return !pauseReason.isEmpty();
    }

    public long count(PartitionCounter counter) {
        return counts.getOrDefault(counter, 0L);
    }
}
