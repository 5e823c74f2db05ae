package io.shardgate.gateway.queue;

import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.queue.log.DurableSegments;
import io.shardgate.gateway.queue.log.QueuePosition;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.gateway.queue.log.Segment;
import io.shardgate.gateway.queue.log.SegmentReader;
import io.shardgate.gateway.queue.parking.ParkedPieceStore;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * One destination's view of a queue: the records after its cursor, and the pieces that it refused. One sender uses it.
 */
public final class Outbox {
    /** The name of the destination that stands for any replica of the shard. */
    public static final String ANY_REPLICA = "";

    private final ShardQueue queue;
    private final String replica;
    private final Path folder;
    private final CursorFile cursorFile;
    private final ParkedPieceStore parked;
    private volatile QueuePosition cursor;

    /** A record, with the position just after it. */
    public record UnsentRecord(QueueRecord record, QueuePosition after) {}

    Outbox(ShardQueue queue, String replica, Path folder) throws IOException {
        this.queue = queue;
        this.replica = replica;
        this.folder = folder;
        cursorFile = new CursorFile(folder);
        cursor = cursorFile.read();
        parked = new ParkedPieceStore(parkedFolderIn(folder), queue.broken());
    }

    public ShardQueue queue() {
        return queue;
    }

    /** The replica's name, or {@link #ANY_REPLICA}. */
    public String replica() {
        return replica;
    }

    public ParkedPieceStore parked() {
        return parked;
    }

    public long unsentRecords() {
        return queue.segments().recordsAfter(cursor);
    }

    public long unsentBytes() {
        return queue.segments().bytesAfter(cursor);
    }

    public long parkedBytes() {
        return parked.bytes();
    }

    /** Whether the cursor has passed every record below this number. */
    public boolean hasPassed(long number) {
        QueuePosition at = cursor;
        return queue.segments()
                .after(at)
                .map(segment -> DurableSegments.within(segment, at).number() >= number)
                .orElse(true);
    }

    /** Returns the lowest number that this outbox may still send, counting its parked pieces. */
    public long floor() {
        return Math.min(cursor.number(), parked.lowestNumber());
    }

    /** When the next record to be sent was queued. */
    public Optional<Instant> oldestUnsent() throws IOException {
        QueuePosition at = cursor;
        Segment segment = queue.segments().after(at).orElse(null);
        if (segment == null) {
            return Optional.empty();
        }
        try (SegmentReader reader = queue.read(segment, at)) {
            return reader.peek().map(QueueRecord.Header::queuedAt);
        } catch (NoSuchFileException justDelivered) {
            return Optional.empty();
        }
    }

    /**
     * Adds the next records of one source to the batch until it is full, and returns them. A damaged record at the
     * cursor is moved to {@code broken/} and skipped.
     */
    public List<UnsentRecord> read(long belowNumber, BatchBuilder batch) throws IOException {
        List<UnsentRecord> records = new ArrayList<>();
        Segment segment = queue.segments().after(cursor).orElse(null);
        if (segment == null) {
            return records;
        }
        try (SegmentReader reader = queue.read(segment, cursor)) {
            while (!reader.isAtEnd() && reader.position().number() < belowNumber && !batch.isFull()) {
                long offset = reader.position().offset();
                Optional<QueueRecord> record = reader.next();
                if (record.isPresent()) {
                    batch.addQueued(record.get().number(), record.get().piece());
                    records.add(new UnsentRecord(record.get(), reader.position()));
                } else if (records.isEmpty()) {
                    queue.awaitSegmentFsync();
                    queue.broken().keep(DurableFiles.nameOf(segment.file()) + "-" + offset, reader.skipDamage());
                    advance(reader.position());
                } else {
                    break;
                }
            }
        }
        return records;
    }

    /** Moves the cursor past records that the shard has committed or that are parked, and frees finished segments. */
    public void advance(QueuePosition position) throws IOException {
        cursor = position;
        cursorFile.move(position);
        queue.free();
    }

    static Path parkedFolderIn(Path folder) {
        return folder.resolve("parked");
    }

    void syncCursor() throws IOException {
        cursorFile.sync();
    }

    QueuePosition cursor() {
        return cursor;
    }

    Path folder() {
        return folder;
    }
}
