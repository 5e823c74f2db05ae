package io.shardgate.gateway.kafka;

import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The records of one partition that have been fetched and not yet packed into pieces. */
final class RecordBuffer {
    /**
     * This much is packed without waiting for more, because the garbage collector copies records that are kept for
     * long.
     */
    private static final long PORTION_BYTES = 1 << 20;
    /** With this much buffered, the partition is paused. */
    private static final long FULL_BYTES = 4 << 20;
    /** How long a range waits for more records, so that the shards write fewer parts. */
    private static final Duration LINGER = Duration.ofMillis(200);
    /** How long a range waits while Kafka has more records. Merging small parts would cost more than the wait does. */
    private static final Duration LINGER_BEHIND = Duration.ofSeconds(3);

    private final List<FetchedRecord> records = new ArrayList<>();
    /** The offset from which each leader epoch was met. Unlike the records, these are kept until a reset. */
    private final NavigableMap<Long, Integer> leaderEpochs = new TreeMap<>();

    private int lastLeaderEpoch = -1;
    private long end;
    private long bytes;
    private boolean isLingering;
    private Deadline linger = Deadline.NEVER;
    private Deadline lingerBehind = Deadline.NEVER;

    /** Empties the buffer, which is then filled from this offset. */
    void reset(long offset) {
        records.clear();
        leaderEpochs.clear();
        lastLeaderEpoch = -1;
        bytes = 0;
        end = offset;
        startNextRange();
    }

    void add(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> fetched) {
        for (ConsumerRecord<byte[], byte[]> each : fetched) {
            FetchedRecord record = new FetchedRecord(partition, each);
            records.add(record);
            bytes += record.heapBytes();
            extendTo(record.offset() + 1, each.leaderEpoch());
        }
        if (!isLingering) {
            startNextRange();
        }
    }

    /** Notes that the offsets up to here hold only aborted records and markers. */
    void extendTo(long offset, Optional<Integer> leaderEpoch) {
        if (offset > end) {
            if (leaderEpoch.isPresent() && leaderEpoch.get() != lastLeaderEpoch) {
                lastLeaderEpoch = leaderEpoch.get();
                leaderEpochs.put(end, lastLeaderEpoch);
            }
            end = offset;
        }
    }

    /** Returns the leader epoch of the last record below the offset, if Kafka has named one. */
    @Nullable
    Integer leaderEpochBelow(long offset) {
        Map.Entry<Long, Integer> last = leaderEpochs.lowerEntry(offset);
        return last == null ? null : last.getValue();
    }

    /** Where the records of later leader epochs begin, or the end if there are none or the epoch is not known. */
    long endOf(@Nullable Integer leaderEpoch) {
        if (leaderEpoch != null) {
            for (Map.Entry<Long, Integer> start : leaderEpochs.entrySet()) {
                if (start.getValue() > leaderEpoch) {
                    return start.getKey();
                }
            }
        }
        return end;
    }

    /** Whether a record below the offset is from a later leader epoch. A gap before such a record may be from either. */
    boolean hasLaterEpochBelow(long offset, @Nullable Integer leaderEpoch) {
        List<FetchedRecord> earlier = below(offset);
        return !earlier.isEmpty() && earlier.get(earlier.size() - 1).offset() >= endOf(leaderEpoch);
    }

    /** Returns the offset after the last that has been fetched. */
    long end() {
        return end;
    }

    long bytes() {
        return bytes;
    }

    boolean isEmpty() {
        return records.isEmpty();
    }

    boolean isFull() {
        return bytes >= FULL_BYTES;
    }

    boolean hasPortion() {
        return bytes >= PORTION_BYTES;
    }

    /**
     * Whether the range that these records would join has waited long enough.
     *
     * @param readableEnd how far the partition is known to go
     */
    boolean isDue(long readableEnd) {
        return (end < readableEnd ? lingerBehind : linger).hasPassed();
    }

    List<FetchedRecord> copyBelow(long offset) {
        return new ArrayList<>(below(offset));
    }

    void dropBelow(long offset) {
        below(offset).clear();
        bytes = records.stream().mapToLong(FetchedRecord::heapBytes).sum();
    }

    /**
     * Restarts the wait after a send. Nothing is packed during a send, so if that time counted as waiting, a slow shard
     * would get ever smaller ranges.
     */
    void noteSent() {
        lingerBehind = Deadline.after(LINGER_BEHIND);
    }

    /** Starts the next range's wait: now if records are buffered, and otherwise again when its first record arrives. */
    void startNextRange() {
        isLingering = !records.isEmpty();
        linger = Deadline.after(LINGER);
        lingerBehind = Deadline.after(LINGER_BEHIND);
    }

    private List<FetchedRecord> below(long offset) {
        int count = records.size();
        while (count > 0 && records.get(count - 1).offset() >= offset) {
            count--;
        }
        return records.subList(0, count);
    }
}
