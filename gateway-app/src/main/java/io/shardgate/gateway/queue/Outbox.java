package io.shardgate.gateway.queue;

import io.shardgate.disk.Disk;
import io.shardgate.wire.BatchRoom;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A queue as one destination sees it: the records after its cursor, and the pieces that it refused. One sender uses it. */
public final class Outbox {
    /** The destination that is whichever replica of the shard answers. */
    public static final String ANY_REPLICA = "";

    private final ShardQueue queue;
    private final String replica;
    private final Path folder;
    private final CursorFile cursorFile;
    private final ParkedPieces parked;
    private volatile Position cursor;

    /** A record, and the position that passes it. */
    public record Pending(QueueRecord record, Position after) {}

    Outbox(ShardQueue queue, String replica, Path folder) throws IOException {
        this.queue = queue;
        this.replica = replica;
        this.folder = folder;
        cursorFile = new CursorFile(folder);
        cursor = cursorFile.read();
        parked = new ParkedPieces(parkedFolderIn(folder), queue.broken());
    }

    public ShardQueue queue() {
        return queue;
    }

    /** The replica's name, or {@link #ANY_REPLICA}. */
    public String replica() {
        return replica;
    }

    public ParkedPieces parked() {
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

    /** Whether every record below this number has been passed. */
    public boolean hasPassed(long number) {
        Position at = cursor;
        return queue.segments()
                .after(at)
                .map(segment -> Segments.within(segment, at).number() >= number)
                .orElse(true);
    }

    /** No number below this will be sent from here again. */
    public long floor() {
        return Math.min(cursor.number(), parked.lowestNumber());
    }

    /** When the next record to be sent was queued. */
    public Optional<Instant> oldestUnsent() throws IOException {
        Position at = cursor;
        Segment segment = queue.segments().after(at).orElse(null);
        if (segment == null) {
            return Optional.empty();
        }
        try (SegmentReader reader = queue.read(segment, at)) {
            return reader.peek().map(QueueRecord.Head::queuedAt);
        } catch (NoSuchFileException justDelivered) {
            return Optional.empty();
        }
    }

    /**
     * The next records of one source, as many as there is room for. Damage at the cursor is set aside and passed.
     */
    public List<Pending> read(long belowNumber, BatchRoom room) throws IOException {
        List<Pending> records = new ArrayList<>();
        Segment segment = queue.segments().after(cursor).orElse(null);
        if (segment == null) {
            return records;
        }
        try (SegmentReader reader = queue.read(segment, cursor)) {
            while (!reader.isAtEnd() && reader.position().number() < belowNumber && !room.isFull()) {
                long offset = reader.position().offset();
                Optional<QueueRecord> record = reader.next();
                if (record.isPresent()) {
                    room.take(record.get().piece().heapBytes());
                    records.add(new Pending(record.get(), reader.position()));
                } else if (records.isEmpty()) {
                    queue.syncSegments();
                    queue.broken().keep(Disk.nameOf(segment.file()) + "-" + offset, reader.skipDamage());
                    advance(reader.position());
                } else {
                    break;
                }
            }
        }
        return records;
    }

    /** Passes records that the shard has committed, or that are parked. */
    public void advance(Position position) throws IOException {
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

    Position cursor() {
        return cursor;
    }

    Path folder() {
        return folder;
    }
}
