package io.shardgate.gateway.queue;

import static java.util.Objects.requireNonNull;

import io.shardgate.wire.PackedPiece;
import io.shardgate.work.Deadline;
import io.shardgate.work.Surroundings;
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
 * which the {@link Syncer} makes safe. One round ends before the next begins.
 *
 * <p>After a failed fsync the kernel may have dropped the pages and may report success the next time, so the appender
 * accepts nothing more. What it wrote may still be found by the next run, which is why the outcome is unknown.
 */
final class Appender implements AutoCloseable {
    private final Path folder;
    private final Segments synced;
    private final Syncer syncer;
    private final Runnable onSynced;
    private final UUID source = Surroundings.current().newId();

    /** The files that may have unsynced bytes, oldest first. Only the last still grows. */
    private final List<OpenSegment> open = new ArrayList<>();

    private long nextNumber;
    private long nextByte;
    private int waiting;
    private @Nullable CompletableFuture<Boolean> nextSync;
    private boolean needsOwnFsync;
    private boolean isInRound;
    private volatile @Nullable IOException failure;

    /** The records that were appended before it began. Whoever has it must end it. */
    final class Round {
        private final CompletableFuture<Boolean> done;
        private final boolean isShared = waiting > 1;
        private final long endNumber = nextNumber;
        private final List<OpenSegment> files = new ArrayList<>(open);
        private final List<Segment> reached = new ArrayList<>();
        private final Optional<Extent> copy =
                open.size() == 1 && !needsOwnFsync ? last().copyOfUnsafe() : Optional.empty();

        private Round(CompletableFuture<Boolean> done) throws IOException {
            this.done = done;
            for (OpenSegment file : files) {
                reached.add(file.beginRound(copy.isPresent()));
            }
        }

        boolean isShared() {
            return isShared;
        }

        /** All that is not yet safe, if that suits the journal. */
        Optional<Extent> copy() {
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
        void syncSegments() {
            try {
                if (copy.isPresent() && !writeInsteadOfJournal()) {
                    return;
                }
                for (OpenSegment file : files) {
                    file.force(folder);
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
            synchronized (Appender.this) {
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

    Appender(Path folder, Segments synced, Syncer syncer, Runnable onSynced) {
        this.folder = folder;
        this.synced = synced;
        this.syncer = syncer;
        this.onSynced = onSynced;
        nextNumber = synced.endNumber();
        nextByte = synced.endByte();
    }

    /** Why nothing more is accepted, if so. */
    Optional<IOException> failure() {
        return Optional.ofNullable(failure);
    }

    /** Whether a record that no sender can see yet may still turn up, in this run or the next. */
    synchronized boolean hasUnsynced() {
        return failure != null || isInRound || nextNumber > synced.endNumber();
    }

    /** Takes a record, which is neither safe nor visible before {@link #sync()}, and returns its number. */
    synchronized long append(PackedPiece piece, Instant now) throws IOException {
        checkSound();
        if (open.isEmpty() || last().isSealed()) {
            open.add(new OpenSegment(Segment.create(folder, nextNumber, source, nextByte), stuck -> failure = stuck));
        }
        QueueRecord record = new QueueRecord(source, nextNumber, now, piece);
        last().append(record);
        nextByte += record.bytes();
        return nextNumber++;
    }

    /** Completes when everything appended so far is on disk. */
    synchronized CompletableFuture<Boolean> sync() {
        if (failure != null) {
            return CompletableFuture.failedFuture(failure);
        }
        waiting++;
        requestRound();
        syncer.noteWaiter();
        return requireNonNull(nextSync);
    }

    /** Completes when everything appended so far is on disk in the segments themselves. */
    synchronized CompletableFuture<Boolean> syncSegments() {
        needsOwnFsync = true;
        return sync();
    }

    /** The end of a segment that its file may lack. Readers ask after they have seen how long the segment is. */
    synchronized Optional<Extent> unwrittenOf(Segment segment) {
        return open.stream()
                .flatMap(file -> file.copyOfUnwritten(segment).stream())
                .findFirst();
    }

    /** Ends the file that is being written, so that it can be freed. The next record starts another. */
    synchronized void seal() {
        if (!open.isEmpty() && failure == null) {
            last().seal();
            requestRound();
        }
    }

    synchronized void requestRound() {
        if (nextSync == null) {
            nextSync = new CompletableFuture<>();
            if (!isInRound) {
                syncer.enlist(this);
            }
        }
    }

    /** If a write fails, those who wait are told, and there is no round. */
    synchronized Optional<Round> beginRound() {
        CompletableFuture<Boolean> done = Objects.requireNonNullElseGet(nextSync, CompletableFuture::new);
        nextSync = null;
        try {
            checkSound();
            Round round = new Round(done);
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
        } finally {
            waiting = 0;
        }
    }

    /** Syncs the segments on this thread, once the syncer has stopped, and says whether that worked. */
    boolean syncLast() {
        Optional<Round> round;
        synchronized (this) {
            Deadline.NEVER.await(this, () -> !isInRound);
            needsOwnFsync = true;
            round = beginRound();
        }
        round.ifPresent(Round::syncSegments);
        return round.isPresent() && failure == null;
    }

    @Override
    public synchronized void close() throws IOException {
        failure = new IOException("The queue is closed");
        Deadline.NEVER.await(this, () -> !isInRound);
        if (nextSync != null) {
            nextSync.completeExceptionally(failure);
        }
        syncer.forget(this);
        for (OpenSegment segment : open) {
            segment.close();
        }
    }

    private void giveUp(CompletableFuture<Boolean> round, IOException unwritten) {
        round.completeExceptionally(unwritten);
        if (failure == null) {
            syncer.retryLater(this);
        }
    }

    private OpenSegment last() {
        return open.get(open.size() - 1);
    }

    private synchronized void release(OpenSegment full) throws IOException {
        full.close();
        open.remove(full);
    }

    private synchronized void endRound() {
        isInRound = false;
        notifyAll();
        if (nextSync != null) {
            syncer.enlist(this);
        }
    }

    private void checkSound() throws IOException {
        IOException earlier = failure;
        if (earlier != null) {
            throw new IOException(earlier.getMessage(), earlier);
        }
    }
}
