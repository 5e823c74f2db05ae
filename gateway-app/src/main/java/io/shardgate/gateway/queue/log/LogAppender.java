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
import org.jspecify.annotations.Nullable;

/**
 * Writes a queue's records, under a source that is new in every run. Inserts that wait at the same time share a round,
 * which the {@link FsyncScheduler} makes safe. One round ends before the next begins.
 *
 * <p>After a failed fsync the kernel may have dropped the pages and may report success the next time, so the appender
 * accepts nothing more. What it wrote may still be found by the next run, which is why the outcome is unknown.
 */
public final class LogAppender implements AutoCloseable {
    private final Path folder;
    private final DurableSegments synced;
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

    /** The records that were appended before it began. Whoever has it must end it. */
    final class FsyncRound {
        private final CompletableFuture<Boolean> done;

        private final long endNumber = nextNumber;
        private final List<SegmentWriter> files = new ArrayList<>(open);
        private final List<Segment> reached = new ArrayList<>();
        private final Optional<SegmentExtent> copy =
                open.size() == 1 && !needsOwnFsync ? last().copyOfUnsafe() : Optional.empty();

        private FsyncRound(CompletableFuture<Boolean> done) throws IOException {
            this.done = done;
            for (SegmentWriter file : files) {
                reached.add(file.beginRound(copy.isPresent()));
            }
        }

        /** All that is not yet safe, if that suits the journal. */
        Optional<SegmentExtent> copy() {
            return copy;
        }

        /** Ends a round whose copy the journal holds. */
        void finish() {
            synced.publish(reached, endNumber);
            done.complete(true);
            endRound();
            onSynced.run();
        }

        /** Ends the round with fsyncs of its own, after which the queue relies on no journal. */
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

        /** For when something unforeseen, such as a lack of memory, may have broken the round off. */
        void failUnlessEnded() {
            if (!done.isDone()) {
                fail(new IOException("A sync broke off; the gateway's log says why"));
            }
        }

        /** A write that fails, unlike an fsync, can be tried again. This round is then over. */
        private boolean writeInsteadOfJournal() {
            synchronized (LogAppender.this) {
                try {
                    files.get(0).writeGathered();
                    return true;
                } catch (IOException unwritten) {
                    needsOwnFsync = true;
                    giveUp(done, unwritten);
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

    public LogAppender(Path folder, DurableSegments synced, FsyncScheduler fsyncs, Runnable onSynced) {
        this.folder = folder;
        this.synced = synced;
        this.fsyncs = fsyncs;
        this.onSynced = onSynced;
        nextNumber = synced.endNumber();
        nextByte = synced.endByte();
    }

    /** Why nothing more is accepted, if so. */
    public Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether a record that no sender can see yet may still turn up, in this run or the next. */
    public synchronized boolean hasUnsynced() {
        return failure != null || isInRound || nextNumber > synced.endNumber();
    }

    /** Takes a record, which is neither safe nor visible before {@link #fsync()}, and returns its number. */
    public synchronized long append(PackedPiece piece, Instant now) throws IOException {
        checkSound();
        if (open.isEmpty() || last().isSealed()) {
            open.add(new SegmentWriter(Segment.create(folder, nextNumber, source, nextByte), stuck -> failure = stuck));
        }
        QueueRecord record = new QueueRecord(source, nextNumber, now, piece);
        last().append(record);
        nextByte += record.bytes();
        return nextNumber++;
    }

    /** Completes when everything appended so far is on disk. */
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

    /** The end of a segment that its file may lack. Readers ask after they have seen how long the segment is. */
    public synchronized Optional<SegmentExtent> unwrittenOf(Segment segment) {
        return open.stream()
                .flatMap(file -> file.copyOfUnwritten(segment).stream())
                .findFirst();
    }

    /** Ends the file that is being written, so that it can be freed. The next record starts another. */
    public synchronized void seal() {
        if (!open.isEmpty() && failure == null) {
            last().seal();
            requestRound();
        }
    }

    synchronized void requestRound() {
        if (nextSync == null) {
            nextSync = new CompletableFuture<>();
            if (!isInRound) {
                fsyncs.enlist(this);
            }
        }
    }

    /** If a write fails, those who wait are told, and there is no round. */
    synchronized Optional<FsyncRound> beginRound() {
        CompletableFuture<Boolean> done = Objects.requireNonNullElseGet(nextSync, CompletableFuture::new);
        nextSync = null;
        try {
            checkSound();
            FsyncRound round = new FsyncRound(done);
            needsOwnFsync = false;
            isInRound = true;
            return Optional.of(round);
        } catch (IOException unwritten) {
            giveUp(done, unwritten);
            return Optional.empty();
        } catch (RuntimeException | Error unforeseen) {
            // Half a write may have happened.
            failure = new IOException(unforeseen);
            done.completeExceptionally(failure);
            throw unforeseen;
        }
    }

    /** Syncs the segments on this thread, once the syncer has stopped, and says whether that worked. */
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

    private void giveUp(CompletableFuture<Boolean> round, IOException unwritten) {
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
            fsyncs.enlist(this);
        }
    }

    private void checkSound() throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw new IOException(earlier.getMessage(), earlier);
        }
    }
}
