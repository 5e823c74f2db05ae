package io.shardgate.gateway.queue;

import static java.util.Objects.requireNonNull;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.concurrent.Deadline;
import io.shardgate.gateway.queue.log.DurableSegments;
import io.shardgate.gateway.queue.log.FsyncScheduler;
import io.shardgate.gateway.queue.log.LogAppender;
import io.shardgate.gateway.queue.log.QueuePosition;
import io.shardgate.gateway.queue.log.Segment;
import io.shardgate.gateway.queue.log.SegmentReader;
import io.shardgate.gateway.queue.parking.BrokenRecordStore;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.io.DurableFiles;
import io.shardgate.io.FileNameEscaper;
import io.shardgate.protocol.PackedPiece;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * The disk queue of one Distributed table for one shard: an append-only log, and an {@link Outbox} for each
 * destination.
 *
 * <p>A record goes through these steps, and a crash after any of them loses nothing that was acknowledged:
 *
 * <ol>
 *   <li>Appended. After a crash it may be lost, found damaged, or delivered. Its producer has had no answer.
 *   <li>Fsynced, in its segment or in the {@link SharedJournal}. Only now is it acknowledged and visible to senders.
 *   <li>Committed by the shard, or refused and parked. After a crash it is sent again, and the shard's mark drops it if
 *       it was committed.
 *   <li>Passed by a destination's cursor. The cursor is not fsynced, so a crash may lead back to the step before.
 *   <li>Freed, with its whole segment, once every cursor has passed it.
 * </ol>
 */
public final class ShardQueue implements AutoCloseable {
    static final VersionedJsonCodec<QueueKey> KEY_FORMAT = new VersionedJsonCodec<>("A queue", 1, QueueKey.class);
    static final String KEY_FILE = "queue.json";

    private static final String ANY_FOLDER = "to-any";
    private static final String REPLICA_FOLDER = "to-replica-";

    private final QueueKey key;
    private final Path folder;
    private final BrokenRecordStore broken;
    private final DurableSegments segments;
    private final LogAppender appender;
    private final Map<String, Outbox> outboxes = new ConcurrentSkipListMap<>();
    private long endNumberAtLastCheck;

    /** @param onSynced called whenever there are new records to send */
    ShardQueue(QueueKey key, Path folder, FsyncScheduler fsyncs, Consumer<ShardQueue> onSynced) throws IOException {
        this.key = key;
        this.folder = folder;
        broken = new BrokenRecordStore(folder);
        long leastEnd = 1;
        List<Path> destinations = DurableFiles.list(folder).stream()
                .filter(entry -> DurableFiles.nameOf(entry).equals(ANY_FOLDER)
                        || DurableFiles.nameOf(entry).startsWith(REPLICA_FOLDER))
                .toList();
        ParkedCopies.recover(destinations.stream().map(Outbox::parkedFolderIn).toList());
        for (Path entry : destinations) {
            String name = DurableFiles.nameOf(entry);
            String replica = name.equals(ANY_FOLDER)
                    ? Outbox.ANY_REPLICA
                    : FileNameEscaper.unescape(name.substring(REPLICA_FOLDER.length()));
            Outbox outbox = new Outbox(this, replica, entry);
            outboxes.put(replica, outbox);
            leastEnd = Math.max(leastEnd, outbox.cursor().number());
            // A power failure can set a cursor back behind pieces that it had passed, whose segments are gone.
            for (ParkedPiece piece : outbox.parked().list()) {
                leastEnd = Math.max(leastEnd, piece.number() + 1);
            }
        }
        segments = new DurableSegments(folder, leastEnd);
        appender = new LogAppender(folder, segments, fsyncs, () -> onSynced.accept(this));
    }

    public QueueKey key() {
        return key;
    }

    public Path folder() {
        return folder;
    }

    /** The source of the records that this run appends. */
    public UUID source() {
        return appender.source();
    }

    /** The sources of which the queue still has a file. */
    public List<UUID> storedSources() {
        return segments.sources();
    }

    /** Appends a record and returns its number. The record is durable only after {@link #requestFsync()}. */
    public long append(PackedPiece piece, Instant now) throws IOException {
        return appender.append(piece, now);
    }

    /** Completes when everything appended so far is on disk. */
    public CompletableFuture<Boolean> requestFsync() {
        return appender.fsync();
    }

    /** Returns why the queue accepts nothing until the gateway is restarted, if its disk has failed. */
    public Optional<String> failure() {
        return appender.failure()
                .map(cause -> "The queue in " + folder + " accepts nothing since its disk failed (" + cause.getMessage()
                        + "). Mend the disk and restart the gateway");
    }

    /** The number after the last acknowledged record. */
    public long endNumber() {
        return segments.endNumber();
    }

    public Collection<Outbox> outboxes() {
        return outboxes.values();
    }

    public BrokenRecordStore.Count brokenCount() {
        return broken.count();
    }

    /** Whether it holds nothing that could still be delivered. */
    public boolean isEmpty() {
        return !appender.hasUnsynced() && pendingBytes() == 0;
    }

    /** Returns when the oldest record was queued that is still unsent or parked for some destination. */
    public Optional<Instant> oldestPending() throws IOException {
        List<Instant> times = new ArrayList<>();
        for (Outbox outbox : outboxes.values()) {
            outbox.oldestUnsent().ifPresent(times::add);
            outbox.parked().list().forEach(piece -> times.add(piece.queuedAt()));
        }
        return times.stream().min(Comparator.naturalOrder());
    }

    /** Whether every destination has passed the records below this number. */
    public boolean hasPassed(long number) {
        return !outboxes.isEmpty() && outboxes.values().stream().allMatch(outbox -> outbox.hasPassed(number));
    }

    /**
     * Sets the destinations. A new one starts at the slowest cursor, and all inherit the parked pieces of a removed
     * one. The senders of removed destinations must have stopped.
     */
    public synchronized void setDestinations(Set<String> replicas) throws IOException {
        QueuePosition start = slowest();
        for (String replica : replicas) {
            if (!outboxes.containsKey(replica)) {
                Path own = folder.resolve(
                        replica.equals(Outbox.ANY_REPLICA)
                                ? ANY_FOLDER
                                : REPLICA_FOLDER + FileNameEscaper.escape(replica));
                DurableFiles.createFolder(own);
                new CursorFile(own).create(start);
                outboxes.put(replica, new Outbox(this, replica, own));
            }
        }
        for (Outbox removed : List.copyOf(outboxes.values())) {
            if (!replicas.contains(removed.replica())) {
                for (String heir : replicas) {
                    requireNonNull(outboxes.get(heir)).parked().adopt(removed.parked());
                }
                outboxes.remove(removed.replica());
                DurableFiles.deleteTree(removed.folder());
            }
        }
        free();
    }

    @Override
    public void close() throws IOException {
        appender.close();
    }

    /** Deletes the rows of a queue that is delivered and closed, so that no power failure brings their files back. */
    void eraseDelivered() throws IOException {
        segments.deleteAll();
        DurableFiles.syncFolder(folder);
        for (Outbox outbox : outboxes.values()) {
            if (Files.exists(outbox.parked().folder())) {
                outbox.parked().sync();
            }
        }
    }

    /** Returns the unsent and parked bytes, which count against the table's limits. */
    long pendingBytes() {
        long unsent = outboxes.isEmpty() ? segments.bytesAfter(QueuePosition.START) : 0;
        long parked = 0;
        for (Outbox outbox : outboxes.values()) {
            unsent = Math.max(unsent, outbox.unsentBytes());
            parked += outbox.parkedBytes();
        }
        return unsent + parked;
    }

    /**
     * Frees delivered segments. It seals the last one too if that is delivered and has not grown since the previous
     * call.
     */
    public synchronized void freeIfQuiet() throws IOException {
        if (endNumber() == endNumberAtLastCheck && hasPassed(endNumber())) {
            Future<Boolean> unused = seal();
        }
        endNumberAtLastCheck = endNumber();
        free();
    }

    /** Ends the file that is being written. Once this completes, the file is freed as soon as it is delivered. */
    public Future<Boolean> seal() {
        return appender.seal();
    }

    /** Deletes the sealed files that every destination has passed. */
    public synchronized void free() throws IOException {
        segments.freeBefore(slowest());
    }

    /**
     * Waits until the segment files hold every record. If this throws, a record may be whole only in the journal, from
     * which a restart would repair its segment.
     */
    void awaitSegmentFsync() {
        Deadline.NEVER.await(appender.fsyncSegments());
    }

    /** Opens a reader at the position, or at the segment's beginning if that is later. */
    SegmentReader read(Segment segment, QueuePosition from) throws IOException {
        return new SegmentReader(segment, appender.unwrittenOf(segment), DurableSegments.within(segment, from));
    }

    DurableSegments segments() {
        return segments;
    }

    BrokenRecordStore broken() {
        return broken;
    }

    private QueuePosition slowest() {
        return outboxes.values().stream()
                .map(Outbox::cursor)
                .min(QueuePosition.ORDER)
                .orElse(QueuePosition.START);
    }
}
