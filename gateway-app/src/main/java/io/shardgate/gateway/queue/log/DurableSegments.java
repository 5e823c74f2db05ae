package io.shardgate.gateway.queue.log;

import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The index of a queue's segments, up to the last fsynced record. Readers see nothing beyond that. It takes a few words
 * of memory for each file, however many records there are.
 */
public final class DurableSegments {
    private final NavigableMap<Long, Segment> byFirst = new TreeMap<>();
    private long endNumber;
    private long endByte;

    /** @param leastEnd the highest number that a cursor has reached or passed. No new record may get a lower one */
    public DurableSegments(Path folder, long leastEnd) throws IOException {
        for (Path file : DurableFiles.list(folder)) {
            Segment.recover(file, endByte).ifPresent(segment -> {
                byFirst.put(segment.first(), segment);
                endByte += segment.bytes();
            });
        }

        endNumber = Math.max(
                leastEnd,
                byFirst.isEmpty() ? 1 : numberAfter(byFirst.lastEntry().getValue()));
    }

    /** The number after the last synced record. */
    public synchronized long endNumber() {
        return endNumber;
    }

    public synchronized List<UUID> sources() {
        return byFirst.values().stream().map(Segment::source).distinct().toList();
    }

    public synchronized long endByte() {
        return endByte;
    }

    synchronized void publish(List<Segment> synced, long number) {
        for (Segment segment : synced) {
            byFirst.put(segment.first(), segment);
            endByte = segment.start() + segment.bytes();
        }
        endNumber = number;
    }

    /** The segment with the first unread byte after a position, if there is one. */
    public synchronized Optional<Segment> after(QueuePosition position) {
        for (Segment segment : byFirst.tailMap(position.segment(), true).values()) {
            if (within(segment, position).offset() < segment.bytes()) {
                return Optional.of(segment);
            }
        }
        return Optional.empty();
    }

    /** Returns the position if it lies in the segment, and otherwise the segment's beginning. */
    public static QueuePosition within(Segment segment, QueuePosition position) {
        return segment.first() == position.segment() ? position : segment.beginning();
    }

    public synchronized long bytesAfter(QueuePosition position) {
        Map.Entry<Long, Segment> first = byFirst.ceilingEntry(position.segment());
        if (first == null) {
            return 0;
        }
        Segment segment = first.getValue();
        return endByte - segment.start() - Math.min(within(segment, position).offset(), segment.bytes());
    }

    public synchronized long recordsAfter(QueuePosition position) {
        return after(position)
                .map(segment ->
                        Math.max(1, endNumber - within(segment, position).number()))
                .orElse(0L);
    }

    /** Deletes the files that lie wholly before a position. */
    public void freeBefore(QueuePosition position) throws IOException {
        for (Segment freed = pollBefore(position); freed != null; freed = pollBefore(position)) {
            Files.deleteIfExists(freed.file());
        }
    }

    /** Deletes every file. Nothing may be appending to the last. */
    public synchronized void deleteAll() throws IOException {
        while (!byFirst.isEmpty()) {
            Files.deleteIfExists(byFirst.pollFirstEntry().getValue().file());
        }
    }

    private synchronized @Nullable Segment pollBefore(QueuePosition position) {
        if (byFirst.isEmpty()) {
            return null;
        }
        Segment oldest = byFirst.firstEntry().getValue();
        boolean isRead =
                oldest.first() < position.segment() || within(oldest, position).offset() >= oldest.bytes();
        return oldest.isSealed() && isRead ? byFirst.remove(oldest.first()) : null;
    }

    /**
     * Returns the number after the last record. Numbers continue across files, so only the last file has to be read.
     */
    private static long numberAfter(Segment last) throws IOException {
        try (SegmentReader reader = new SegmentReader(last, Optional.empty(), last.beginning())) {
            while (!reader.isAtEnd()) {
                if (reader.next().isEmpty()) {
                    reader.skipDamage();
                }
            }
            return Math.max(last.first() + 1, reader.position().number());
        }
    }
}
