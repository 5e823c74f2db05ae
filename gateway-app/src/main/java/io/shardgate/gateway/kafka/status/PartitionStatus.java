package io.shardgate.gateway.kafka.status;

import io.shardgate.gateway.kafka.source.KafkaSource;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * One partition that this gateway reads, or a topic of which it has none.
 *
 * @param partition {@link #NONE} for such a topic
 * @param offset the first that is not stored yet, or {@link #NONE} while that is not known
 * @param lag how many offsets wait, as of a second ago
 * @param pauseReason empty while it is not paused
 * @param warning the last report of records that were passed over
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
