package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.kafka.checkpoint.ResumePoint;
import io.shardgate.gateway.kafka.client.PollLimitDeserializer;
import io.shardgate.gateway.kafka.source.FetchBudget;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.jspecify.annotations.Nullable;

/**
 * Polls one source's consumer into the buffers of its partitions, and pauses partitions to stay within its memory. It
 * runs on the source's thread.
 *
 * <p>When the {@link PollLimitDeserializer} ends a poll, the client keeps the record that it had decompressed, and may
 * do so for every partition in turn. If the records are too large for that, only that record's partition is polled
 * until the client has handed the record over.
 */
final class RecordPoller {
    private static final Duration BUSY_POLL = Duration.ofMillis(10);
    private static final Duration IDLE_POLL = Duration.ofMillis(100);
    /**
     * How long a closed reader may keep the other partitions paused. It is longer than a reader's backoff, but a reader
     * that cannot start over must not stop the others for good.
     */
    private static final Duration LONGEST_TURN_CLOSED = Duration.ofSeconds(10);

    private final Map<TopicPartition, PartitionReader> readers;
    private final FetchBudget.Share memory;
    private final PollLimitDeserializer limit;
    private final long heldBackBytes;
    /** The partition of which the client keeps a large record. */
    private @Nullable TopicPartition heldBack;

    private Deadline turnEnd = Deadline.NEVER;

    /** @param readers a live view of the readers of the assigned partitions */
    RecordPoller(Map<TopicPartition, PartitionReader> readers, FetchBudget.Share memory, KafkaMemoryLimits sizes) {
        this.readers = readers;
        this.memory = memory;
        limit = new PollLimitDeserializer(sizes.pollBytes());
        heldBackBytes = sizes.heldBackBytes();
    }

    /** The consumer's deserializer. */
    PollLimitDeserializer limit() {
        return limit;
    }

    void poll(Consumer<byte[], byte[]> consumer) {
        throttle(consumer);
        try {
            boolean isBusy = readers.values().stream().anyMatch(PartitionReader::isBusy);
            limit.startPoll();
            take(consumer.poll(isBusy ? BUSY_POLL : IDLE_POLL));
            if (limit.hasEndedPoll() && limit.largestBytes() * readers.size() > heldBackBytes) {
                // This poll has no room either, so it throws, and the exception names the partition.
                take(consumer.poll(Duration.ZERO));
            }
        } catch (RecordDeserializationException full) {
            heldBack = full.topicPartition();
            turnEnd = Deadline.after(LONGEST_TURN_CLOSED);
        } catch (OffsetOutOfRangeException gone) {
            noteOutOfRange(gone);
        }
    }

    boolean hasRoom() {
        memory.hold(readers.values().stream()
                .mapToLong(reader -> reader.buffer().bytes())
                .sum());
        return memory.hasRoom();
    }

    /** Releases the memory of a consumer that has been closed. */
    void reset() {
        heldBack = null;
        memory.hold(0);
    }

    private void throttle(Consumer<byte[], byte[]> consumer) {
        boolean hasRoom = hasRoom();
        TopicPartition only = heldBack != null && keepsItsTurn(readers.get(heldBack)) ? heldBack : null;
        Set<TopicPartition> fetched = readers.keySet().stream()
                .filter(each -> hasRoom && readerOf(each).wantsRecords() && (only == null || only.equals(each)))
                .collect(Collectors.toSet());
        consumer.resume(fetched);
        consumer.pause(readers.keySet().stream()
                .filter(each -> !fetched.contains(each))
                .toList());
        // The coming poll takes the record, or drops it if there has been a seek.
        heldBack = fetched.isEmpty() ? only : null;
    }

    private boolean keepsItsTurn(@Nullable PartitionReader reader) {
        if (reader != null && reader.isOpen()) {
            turnEnd = Deadline.after(LONGEST_TURN_CLOSED);
        }
        return reader != null && !turnEnd.hasPassed();
    }

    private void take(ConsumerRecords<byte[], byte[]> records) {
        records.partitions()
                .forEach(partition -> readerOf(partition).buffer().add(partition, records.records(partition)));
        records.nextOffsets()
                .forEach((partition, next) -> readerOf(partition).buffer().extendTo(next.offset(), next.leaderEpoch()));
    }

    private void noteOutOfRange(OffsetOutOfRangeException gone) {
        Map<TopicPartition, OffsetAndMetadata> divergent =
                gone instanceof LogTruncationException truncation ? truncation.divergentOffsets() : Map.of();
        gone.offsetOutOfRangePartitions().forEach((partition, position) -> {
            PartitionReader reader = readers.get(partition);
            OffsetAndMetadata from = divergent.get(partition);
            if (reader != null) {
                reader.noteOutOfRange(position, from == null ? ResumePoint.UNKNOWN_OFFSET : from.offset());
            }
        });
    }

    private PartitionReader readerOf(TopicPartition partition) {
        return requireNonNull(readers.get(partition));
    }
}
