package io.shardgate.gateway.kafka.status;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.gateway.kafka.source.KafkaSource;
import java.time.Instant;
import java.util.List;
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

    /** Returns the partitions of the user's tables, with the reasons that the user may read. */
    public static List<PartitionStatus> shownTo(User user, List<PartitionStatus> all) {
        return all.stream()
                .filter(status -> user.sees(status.source.table()))
                .map(status -> status.shownTo(user))
                .toList();
    }

    private PartitionStatus shownTo(User user) {
        return new PartitionStatus(
                source,
                topic,
                partition,
                offset,
                lag,
                ViewFailures.shownTo(user, pauseReason),
                counts,
                warning.map(last -> new Warning(last.time(), ViewFailures.shownTo(user, last.text()))));
    }

    public boolean isPaused() {
        return !pauseReason.isEmpty();
    }

    public long count(PartitionCounter counter) {
        return counts.getOrDefault(counter, 0L);
    }
}
