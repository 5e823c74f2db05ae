package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PauseState;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Asks the brokers every second about a source's topics: their end offsets, and whether every partition has a reader.
 * The consumer itself learns nothing while it is paused or cut off.
 */
final class TopicMonitor implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(1);
    /** How long the group has to notice by itself that nobody reads a partition. */
    private static final Duration FIRST_GRACE = Duration.ofSeconds(3);

    private static final Duration LATER_GRACE = Duration.ofSeconds(30);

    private final BrokerMetadata metadata;
    private final String group;
    private final Set<TopicPartition> assigned;
    private final Map<String, PauseState> pauseByTopic = new HashMap<>();
    private final Map<TopicPartition, ListOffsetsResultInfo> ends = new ConcurrentHashMap<>();
    private final AtomicBoolean isConsumerStale = new AtomicBoolean();
    private final BackgroundJob job;
    private @Nullable Deadline grace;

    /** @param assigned a view that may be read from any thread */
    TopicMonitor(KafkaSource source, IngestionContext context, Set<TopicPartition> assigned) {
        this.assigned = assigned;
        metadata = context.metadata();
        group = source.group();
        source.topics().forEach(topic -> pauseByTopic.put(topic, new PauseState("Topic " + topic)));
        job = new BackgroundJob("Surveying " + source.topics(), context.scheduler(), this::step);
    }

    void refresh() {
        job.wake();
    }

    long endOf(TopicPartition partition) {
        ListOffsetsResultInfo end = ends.get(partition);
        return end == null ? 0 : end.offset();
    }

    Optional<String> pauseReasonOf(String topic) {
        return requireNonNull(pauseByTopic.get(topic)).reason();
    }

    /** Returns true, once, if the topics have changed in a way that only a new consumer will notice. */
    boolean takeRestartRequest() {
        return isConsumerStale.getAndSet(false);
    }

    @Override
    public void close() {
        job.cancel();
    }

    private Duration step() {
        Set<TopicPartition> others = new HashSet<>();
        pauseByTopic.forEach((topic, pauseState) -> {
            try {
                // This fails at once if the topic is missing, whereas a request for its offsets would wait.
                List<TopicPartition> all = metadata.describe(topic).partitions().stream()
                        .map(each -> new TopicPartition(topic, each.partition()))
                        .toList();
                List<TopicPartition> own =
                        all.stream().filter(assigned::contains).toList();
                all.stream().filter(each -> !assigned.contains(each)).forEach(others::add);
                metadata.readableEnds(topic, own).forEach(this::noteEnd);
                pauseState.clear();
            } catch (ShardgateException failure) {
                pauseState.set(failure);
            }
        });
        checkThatSomeoneReads(others);
        return PERIOD;
    }

    /**
     * Stores a partition's end, and asks for a new consumer if the leader epoch fell. A recreated topic starts at epoch
     * zero, and a consumer ignores leaders below the highest epoch that it has seen.
     */
    private void noteEnd(TopicPartition partition, ListOffsetsResultInfo end) {
        ListOffsetsResultInfo before = ends.put(partition, end);
        if (before != null
                && end.leaderEpoch().orElse(Integer.MAX_VALUE)
                        < before.leaderEpoch().orElse(0)) {
            isConsumerStale.set(true);
        }
    }

    /**
     * Asks for a new consumer if a partition stays unassigned. A static member that comes back gets its old partitions
     * without a rebalance. If it led the group, it misses the partitions that were added while it was down, and before
     * Kafka 3.2 all later ones too.
     */
    private void checkThatSomeoneReads(Set<TopicPartition> partitions) {
        if (partitions.isEmpty() || !isAnyUnassigned(partitions)) {
            grace = null;
        } else if (grace == null) {
            grace = Deadline.after(FIRST_GRACE);
        } else if (grace.hasPassed()) {
            grace = Deadline.after(LATER_GRACE);
            isConsumerStale.set(true);
        }
    }

    private boolean isAnyUnassigned(Set<TopicPartition> partitions) {
        try {
            return metadata.assignedIn(group)
                    .filter(read -> !read.containsAll(partitions))
                    .isPresent();
        } catch (ShardgateException unknown) {
            // The group is yet to be formed, or the consumer meets the same failure and reports it.
            return false;
        }
    }
}
