package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.clients.consumer.CloseOptions.GroupMembershipOperation.LEAVE_GROUP;

import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.kafka.client.KafkaClients;
import io.shardgate.gateway.kafka.source.FetchBudget;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.gateway.kafka.status.PartitionStats;
import io.shardgate.gateway.kafka.status.PartitionStatus;
import io.shardgate.gateway.kafka.status.PauseState;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;

/**
 * One source's member of its consumer group. Its thread only polls and commits, so a slow shard cannot make it miss a
 * poll and lose its partitions.
 */
final class SourceConsumer {
    private static final Duration RESTART_PAUSE = Duration.ofSeconds(5);
    /**
     * A join that takes longer is reported. While all members answer, even a new group's first rebalance is quicker.
     */
    private static final Duration USUAL_JOIN = Duration.ofSeconds(5);

    private final KafkaSource source;
    private final IngestionContext context;
    private final Map<TopicPartition, PartitionReader> readers = new ConcurrentHashMap<>();
    private final Map<TopicPartition, PartitionStats> partitionStats = new ConcurrentHashMap<>();
    private final RecordPoller poller;
    private final TopicMonitor monitor;
    private final PauseState pauseState;
    private final Thread thread;
    private final AtomicBoolean hasClusterChanged = new AtomicBoolean();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile List<PartitionStatus> published = List.of();
    private volatile Deadline joinDue = Deadline.NEVER;

    SourceConsumer(KafkaSource source, IngestionContext context, FetchBudget.Share memory, KafkaMemoryLimits sizes) {
        this.source = source;
        this.context = context;
        poller = new RecordPoller(readers, memory, sizes);
        monitor = new TopicMonitor(source, context, readers.keySet());
        pauseState = new PauseState("Group " + source.group());
        thread = new Thread(this::run, "kafka-" + source.table());
        thread.setDaemon(true);
    }

    KafkaSource source() {
        return source;
    }

    void start() {
        context.cluster().onChange(() -> hasClusterChanged.set(true));
        monitor.refresh();
        thread.start();
    }

    void stop() {
        stopped.complete(true);
        monitor.close();
    }

    /** Waits until the consumer has left the group, so that the other members need not wait for its session to end. */
    void awaitEnd() {
        try {
            thread.join(KafkaClients.REQUEST_TIMEOUT.toMillis());
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
    }

    List<PartitionStatus> statuses(String topic) {
        List<PartitionStatus> assigned = published.stream()
                .filter(status -> status.topic().equals(topic))
                .toList();
        return !assigned.isEmpty()
                ? assigned
                : List.of(new PartitionStatus(
                        source,
                        topic,
                        PartitionStatus.NONE,
                        PartitionStatus.NONE,
                        0,
                        pauseReasonOf(topic).orElse(""),
                        Map.of(),
                        Optional.empty()));
    }

    /** Returns the statistics of every partition of the topic that this consumer has ever been assigned. */
    List<PartitionStats> statsOfTopic(String topic) {
        return partitionStats.entrySet().stream()
                .filter(each -> each.getKey().topic().equals(topic))
                .map(Map.Entry::getValue)
                .toList();
    }

    private void run() {
        while (!stopped.isDone()) {
            try {
                consume(context.clients().newConsumer(source, poller.limit()));
            } catch (RuntimeException | Error failure) {
                pauseState.set(context.clients().explain(failure));
                Deadline.after(RESTART_PAUSE).await(stopped);
            }
        }
    }

    private void consume(Consumer<byte[], byte[]> consumer) {
        try {
            joinDue = Deadline.after(USUAL_JOIN);
            consumer.subscribe(source.topics(), new Assignments(consumer));
            while (!stopped.isDone() && !monitor.takeRestartRequest()) {
                poller.poll(consumer);
                if (hasClusterChanged.getAndSet(false)) {
                    readers.values().forEach(PartitionReader::retryNow);
                }
                advance();
                commit(consumer);
                publish();
            }
        } finally {
            release(List.copyOf(readers.keySet()));
            poller.reset();
            // Unless it is told to leave, a static member keeps its partitions until its session ends.
            consumer.close(CloseOptions.groupMembershipOperation(LEAVE_GROUP).withTimeout(Duration.ofSeconds(2)));
        }
    }

    private void advance() {
        boolean isShortOfMemory = !poller.hasRoom();
        readers.forEach((partition, reader) -> reader.advance(monitor.endOf(partition), isShortOfMemory));
    }

    private void commit(Consumer<byte[], byte[]> consumer) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>();
        readers.forEach(
                (partition, reader) -> reader.pendingCommit().ifPresent(commit -> commits.put(partition, commit)));
        if (commits.isEmpty()) {
            return;
        }
        try {
            consumer.commitSync(commits, KafkaClients.REQUEST_TIMEOUT);
        } catch (RebalanceInProgressException | CommitFailedException rebalancing) {
            // The next polls tell which partitions are still ours, and their commits are tried again.
            return;
        } catch (KafkaException failure) {
            pauseState.set(context.clients().explain(failure));
            return;
        }
        pauseState.clear();
        commits.keySet().forEach(partition -> readerOf(partition).committed());
    }

    private void publish() {
        published = readers.entrySet().stream()
                .map(each -> each.getValue()
                        .status(
                                monitor.endOf(each.getKey()),
                                pauseReasonOf(each.getKey().topic())))
                .sorted(Comparator.comparingInt(PartitionStatus::partition))
                .toList();
    }

    private Optional<String> pauseReasonOf(String topic) {
        return monitor.pauseReasonOf(topic).or(pauseState::reason).or(this::waitForGroup);
    }

    private Optional<String> waitForGroup() {
        return joinDue.hasPassed()
                ? Optional.of("The group " + source.group()
                        + " has not let this gateway in yet. Most likely it waits for a member that does not"
                        + " answer, such as a gateway that was killed, until its session.timeout.ms has passed")
                : Optional.empty();
    }

    private void release(Collection<TopicPartition> partitions) {
        partitions.stream().map(readers::remove).filter(Objects::nonNull).forEach(PartitionReader::close);
        publish();
    }

    private PartitionReader readerOf(TopicPartition partition) {
        return requireNonNull(readers.get(partition));
    }

    private PartitionStats statsOf(TopicPartition partition) {
        return partitionStats.computeIfAbsent(
                partition,
                absent -> new PartitionStats(
                        "Partition " + partition.partition() + " of " + partition.topic() + " for " + source.table(),
                        context.clock()));
    }

    private final class Assignments implements ConsumerRebalanceListener {
        private final Consumer<byte[], byte[]> consumer;

        Assignments(Consumer<byte[], byte[]> consumer) {
            this.consumer = consumer;
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            joinDue = Deadline.NEVER;
            pauseState.clear();
            consumer.pause(partitions);
            for (TopicPartition partition : partitions) {
                // The consumer insists on a position. The reader sets the true one before anything is fetched.
                consumer.seek(partition, 0);
                readers.put(
                        partition,
                        new PartitionReader(
                                source,
                                context,
                                partition,
                                statsOf(partition),
                                position -> consumer.seek(partition, position)));
            }
            monitor.refresh();
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            release(partitions);
            joinDue = Deadline.after(USUAL_JOIN);
        }
    }
}
