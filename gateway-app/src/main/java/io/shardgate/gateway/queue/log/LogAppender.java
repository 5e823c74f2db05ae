package io.shardgate.gateway.queue.log;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.protocol.PackedPiece;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Appends records to one queue's segments, under a source ID that is new in every run of the gateway. Inserts that wait
 * at the same time share one {@link FsyncRound} (a group commit), which the {@link FsyncScheduler} runs. A queue's
 * round ends before its next begins.
 *
 * <p>After a failed fsync the kernel may have dropped the pages and may report success the next time, so the appender
 * accepts nothing more. The next run may still find what it wrote, so the outcome of those inserts is unknown.
 */
public final class LogAppender implements AutoCloseable {
    private final Path folder;
    private final DurableSegments durable;
    private final FsyncScheduler fsyncs;
    private final Runnable onSynced;
    private final UUID source = TimeAndRandom.current().newId();

    /** The files that may have unsynced bytes, oldest first. Only the last still grows. */
    private final List<SegmentWriter> open = new ArrayList<>();

    private long nextNumber;
    private long nextByte;

    private @Nullable CompletableFuture<Boolean> nextSync;
    private boolean needsOwnFsync;
    private boolean isInRound;
    private volatile @Nullable IOException failure;

    /** One group commit: the records that were appended before it began. The caller that begins a round must end it. */
    final class FsyncRound {
        private final CompletableFuture<Boolean> done;

        private final long endNumber = nextNumber;
        private final List<SegmentWriter> files = new ArrayList<>(open);
        private final List<Segment> reached = new ArrayList<>();
        private final Optional<SegmentExtent> copy =
                open.size() == 1 && !needsOwnFsync ? last().copyForJournal() : Optional.empty();

        private FsyncRound(CompletableFuture<Boolean> done) throws IOException {
            this.done = done;
            for (SegmentWriter file : files) {
                reached.add(file.beginRound(copy.isPresent()));
            }
        }

        /** Returns the round's bytes for the journal, or nothing if the segment needs an fsync of its own. */
        Optional<SegmentExtent> copy() {
            return copy;
        }

        /** Ends a round whose records are durable: it shows them to the senders and releases the waiting inserts. */
        void finish() {
            durable.publish(reached, endNumber);
            done.complete(true);
            endRound();
            onSynced.run();
        }

        /** Ends the round by fsyncing the segment files. The queue then no longer depends on the journal. */
        void fsyncSegments() {
            try {
                if (copy.isPresent() && !writeInsteadOfJournal()) {
                    return;
                }
                for (SegmentWriter file : files) {
                    file.fsync(folder);
                }
                for (int i = 0; i < files.size() && reached.get(i).isSealed(); i++) {
                    release(files.get(i));
                }
                finish();
            } catch (IOException failed) {
                fail(failed);
            } finally {
                failUnlessEnded();
            }
        }

        /** Fails the round if an unexpected error, such as a lack of memory, has left it unfinished. */
        void failUnlessEnded() {
            if (!done.isDone()) {
                fail(new IOException("A sync broke off; the gateway's log says why"));
            }
        }

        /**
         * Writes the buffered records to the segment. If that fails, it ends the round and returns false. Unlike a
         * failed fsync, a failed write is tried again later.
         */
        private boolean writeInsteadOfJournal() {
            synchronized (LogAppender.this) {
                try {
                    files.get(0).flushBuffer();
                    return true;
                } catch (IOException unwritten) {
                    needsOwnFsync = true;
                    failAndRetryLater(done, unwritten);
                    endRound();
                    return false;
                }
            }
        }

        private void fail(IOException reason) {
            failure = reason;
            done.completeExceptionally(reason);
            endRound();
        }
    }

    public LogAppender(Path folder, DurableSegments durable, FsyncScheduler fsyncs, Runnable onSynced) {
        this.folder = folder;
        this.durable = durable;
        this.fsyncs = fsyncs;
        this.onSynced = onSynced;
        nextNumber = durable.endNumber();
        nextByte = durable.endByte();
    }

    public UUID source() {
        return source;
    }

    /** Returns the disk failure after which the appender accepts nothing, if there was one. */
    public Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether a record that no sender can see yet may still turn up, in this run or the next. */
    public synchronized boolean hasUnsynced() {
        return failure != null || isInRound || nextNumber > durable.endNumber();
    }

    /**
     * Appends a record and returns its number. It is neither durable nor visible to senders before {@link #fsync()}.
     */
    public synchronized long append(PackedPiece piece, Instant now) throws IOException {
        checkNotFailed();
        if (open.isEmpty() || last().isSealed()) {
            open.add(new SegmentWriter(Segment.create(folder, nextNumber, source, nextByte), stuck -> failure = stuck));
        }
        QueueRecord record = new QueueRecord(source, nextNumber, now, piece);
        last().append(record);
        nextByte += record.bytes();
        return nextNumber++;
    }

    /** Completes when everything appended so far is durable, in the journal or in the segments. */
    public synchronized CompletableFuture<Boolean> fsync() {
        if (failure != null) {
            return CompletableFuture.failedFuture(failure);
        }

        requestRound();

        return requireNonNull(nextSync);
    }

    /** Completes when everything appended so far is on disk in the segments themselves. */
    public synchronized CompletableFuture<Boolean> fsyncSegments() {
        needsOwnFsync = true;
        return fsync();
    }

    /**
     * Returns the tail of a segment that is still in the write buffer. A reader must get the segment's length first, so
     * that no byte can be missing from both the file and this copy.
     */
    public synchronized Optional<SegmentExtent> unwrittenOf(Segment segment) {
        return open.stream()
                .flatMap(file -> file.copyOfUnwritten(segment).stream())
                .findFirst();
    }

    /** Ends the file that is being written, so that it can be freed. The next record starts another. */
    public synchronized Future<Boolean> seal() {
        if (open.isEmpty()) {
            return CompletableFuture.completedFuture(true);
        }
        if (failure == null) {
            last().seal();
        }
        return fsync();
    }

    synchronized void requestRound() {
        if (nextSync == null) {
            nextSync = new CompletableFuture<>();
            if (!isInRound) {
                fsyncs.scheduleRound(this);
            }
        }
    }

    /** Begins the next round. If its write fails, the waiting inserts get the failure and there is no round. */
    synchronized Optional<FsyncRound> beginRound() {
        CompletableFuture<Boolean> done = Objects.requireNonNullElseGet(nextSync, CompletableFuture::new);
        nextSync = null;
        try {
            checkNotFailed();
            FsyncRound round = new FsyncRound(done);
            needsOwnFsync = false;
            isInRound = true;
            return Optional.of(round);
        } catch (IOException unwritten) {
            failAndRetryLater(done, unwritten);
            return Optional.empty();
        } catch (RuntimeException | Error unforeseen) {
            // Half a write may have happened.
            failure = new IOException(unforeseen);
            done.completeExceptionally(failure);
            throw unforeseen;
        }
    }

    /**
     * Fsyncs the segments on this thread, after the {@link FsyncScheduler} has stopped. Returns whether that worked.
     */
    boolean fsyncOnShutdown() {
        Optional<FsyncRound> round;
        synchronized (this) {
            Deadline.NEVER.await(this, () -> !isInRound);
            needsOwnFsync = true;
            round = beginRound();
        }
        round.ifPresent(FsyncRound::fsyncSegments);
        return round.isPresent() && failure == null;
    }

    @Override
    public synchronized void close() throws IOException {
        failure = new IOException("The queue is closed");
        Deadline.NEVER.await(this, () -> !isInRound);
        if (nextSync != null) {
            nextSync.completeExceptionally(failure);
        }
        fsyncs.forget(this);
        for (SegmentWriter segment : open) {
            segment.close();
        }
    }

    private void failAndRetryLater(CompletableFuture<Boolean> round, IOException unwritten) {
        round.completeExceptionally(unwritten);
        if (failure == null) {
            fsyncs.retryLater(this);
        }
    }

    private SegmentWriter last() {
        return open.get(open.size() - 1);
    }

    private synchronized void release(SegmentWriter full) throws IOException {
        full.close();
        open.remove(full);
    }

    private synchronized void endRound() {
        isInRound = false;
        notifyAll();
        if (nextSync != null) {
            fsyncs.scheduleRound(this);
        }
    }

    private void checkNotFailed() throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw new IOException(earlier.getMessage(), earlier);
        }
    }
}
