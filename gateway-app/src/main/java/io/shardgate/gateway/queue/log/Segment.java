package io.shardgate.gateway.queue.log;

import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file of a queue's log, up to its last durable record. The last few records may so far be only in the journal and
 * in memory. All records of a segment have the same source.
 *
 * @param first the number of its first record
 * @param start the bytes of the segments before it, counted since this process opened the queue
 * @param isSealed whether it has stopped growing
 */
public record Segment(Path file, long first, UUID source, long start, long bytes, boolean isSealed) {
    private static final Pattern NAME = Pattern.compile("([0-9]{19})-([0-9a-f-]{36})\\.log");

    static Segment create(Path folder, long first, UUID source, long start) {
        return new Segment(
                folder.resolve(String.format(Locale.ROOT, "%019d-%s.log", first, source)),
                first,
                source,
                start,
                0,
                false);
    }

    /** Opens a segment that an earlier run left, or returns nothing if the file is not a segment. */
    static Optional<Segment> recover(Path file, long start) throws IOException {
        Matcher name = NAME.matcher(DurableFiles.nameOf(file));
        if (!name.matches()) {
            return Optional.empty();
        }
        try (FileChannel channel = FileChannel.open(file, WRITE)) {
            // Only durable records may be sent, and the earlier run may have been killed before its fsync.
            channel.force(false);
            return Optional.of(new Segment(
                    file, Long.parseLong(name.group(1)), UUID.fromString(name.group(2)), start, channel.size(), true));
        }
    }

    Segment grownTo(long size) {
        return new Segment(file, first, source, start, size, isSealed);
    }

    Segment sealed() {
        return new Segment(file, first, source, start, bytes, true);
    }

    QueuePosition beginning() {
        return new QueuePosition(first, 0, first);
    }
}
