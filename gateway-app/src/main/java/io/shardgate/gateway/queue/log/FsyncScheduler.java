package io.shardgate.gateway.queue.log;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.BoundedScheduler;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.Linger;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the fsyncs of all of a gateway's queues as group commits, called rounds. The inserts that arrive during one
 * round share the next. Queues with only a few small records share one fsync of the {@link SharedJournal}. The other
 * queues fsync their own segments, in parallel.
 *
 * <p>A journal that is full or has failed takes no more entries until a checkpoint, in which every queue that depends
 * on it fsyncs its segments. Inserts do not wait for the checkpoint: their rounds fsync the segments meanwhile.
 */
public final class FsyncScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FsyncScheduler.class);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    /** A checkpoint has an fsync for every queue, and a disk gains little from more than these at once. */
    private static final int PARALLEL_FSYNCS = 16;

    /** An fsync costs as much CPU as a small insert, so after one that several have shared, the next waits for them. */
    private final Linger linger = new Linger(Duration.ofMillis(2));

    private final Path root;
    private final int journalBytes;
    private final Scheduler scheduler;
    private final BackgroundJob rounds;
    private final BackgroundJob checkpoints;

    private final Queue<LogAppender> requested = new ConcurrentLinkedQueue<>();
    private final Queue<CompletableFuture<Boolean>> erasures = new ConcurrentLinkedQueue<>();

    /** The appenders with records that are durable only in the journal. */
    private final Set<LogAppender> dependOnJournal = Collections.synchronizedSet(new LinkedHashSet<>());

    /** While this is true only the checkpoint job uses the journal, and otherwise only the job that runs the rounds. */
    private volatile boolean isCheckpointing;

    private @Nullable SharedJournal journal;
    private boolean hasJournalFailed;

    /** Replays the journals of earlier runs into the segments, so it must be created before the queues are opened. */
    public FsyncScheduler(Path root, int journalBytes, Scheduler scheduler) throws IOException {
        this.root = root;
        this.journalBytes = journalBytes;

        this.scheduler = new BoundedScheduler(scheduler, PARALLEL_FSYNCS);
        SharedJournal.replayAll(root);
        rounds = new BackgroundJob("Syncing the queues", scheduler, this::runRounds);
        checkpoints = new BackgroundJob("Clearing the queues' journal", scheduler, this::checkpoint);
    }

    /** Completes after a checkpoint that deletes the journal. A journal that is only rewound keeps its old bytes. */
    public Future<Boolean> eraseJournal() {
        CompletableFuture<Boolean> erased = new CompletableFuture<>();
        erasures.add(erased);
        rounds.wake();
        return erased;
    }

    /** Waits for all the fsyncs that one insert has requested. */
    public void awaitForInsert(Future<?> fsyncs) {
        linger.arrive();
        try {
            Deadline.NEVER.await(fsyncs);
        } finally {
            linger.leave();
        }
    }

    /** Schedules the appender's next round. */
    void scheduleRound(LogAppender appender) {
        requested.add(appender);
        rounds.wake();
    }

    void retryLater(LogAppender appender) {
        Future<?> unused = scheduler.schedule(AFTER_FAILURE, appender::requestRound);
    }

    /** Notes that the appender no longer depends on the journal. */
    void forget(LogAppender appender) {
        dependOnJournal.remove(appender);
    }

    /**
     * Call this before closing the queues. The journal is left for the next start unless all of them can be fsynced.
     */
    @Override
    public void close() throws IOException {
        checkpoints.close();
        rounds.close();
        List.copyOf(dependOnJournal).stream()
                .filter(LogAppender::fsyncOnShutdown)
                .forEach(this::forget);
        if (journal != null && dependOnJournal.isEmpty()) {
            journal.delete();
        } else if (journal != null) {
            journal.close();
        }
    }

    private Duration runRounds() {
        if (!erasures.isEmpty() && !isCheckpointing) {
            startCheckpoint();
        }
        if (requested.isEmpty()) {
            return BackgroundJob.UNTIL_WOKEN;
        }

        long arrivalsBefore = linger.arrivals();
        boolean isShared = linger.underWay() > 1;
        int expected;
        List<LogAppender.FsyncRound> journalled = new ArrayList<>();
        try {
            for (int left = requested.size(); left > 0; left--) {
                LogAppender appender = requested.remove();
                appender.beginRound().ifPresent(round -> {
                    if (round.copy().isPresent() && !isCheckpointing) {
                        dependOnJournal.add(appender);
                        journalled.add(round);
                    } else {
                        fsyncSegmentsAsync(round);
                    }
                });
            }
            if (!journalled.isEmpty()
                    && !fsyncInJournal(journalled.stream()
                            .map(round -> round.copy().orElseThrow())
                            .toList())) {
                while (!journalled.isEmpty()) {
                    fsyncSegmentsAsync(journalled.remove(journalled.size() - 1));
                }
            }
            // This is read before the producers have their answers, so it still counts them.
            expected = linger.underWay();
            journalled.forEach(LogAppender.FsyncRound::finish);
        } finally {
            journalled.forEach(LogAppender.FsyncRound::failUnlessEnded);
        }
        if (isShared && !journalled.isEmpty()) {
            linger.awaitArrivals(arrivalsBefore + expected);
        }

        return BackgroundJob.UNTIL_WOKEN;
    }

    private void fsyncSegmentsAsync(LogAppender.FsyncRound round) {
        try {
            scheduler.execute(round::fsyncSegments);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            round.fsyncSegments();
        }
    }

    private boolean fsyncInJournal(List<SegmentExtent> copies) {
        try {
            journal = journal == null ? new SharedJournal(root) : journal;
            journal.appendAndFsync(copies);
            if (journal.bytesSinceRewind() >= journalBytes) {
                startCheckpoint();
            }
            return true;
        } catch (IOException failure) {
            LOG.warn(
                    "The queues' journal cannot be written, so each queue syncs its own files: {}", failure.toString());
            hasJournalFailed = true;
            startCheckpoint();
            return false;
        }
    }

    private void startCheckpoint() {
        isCheckpointing = true;
        checkpoints.wake();
    }

    private Duration checkpoint() throws IOException {
        if (!isCheckpointing) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        Map<LogAppender, Future<Boolean>> syncs = new LinkedHashMap<>();
        List.copyOf(dependOnJournal).forEach(appender -> syncs.put(appender, appender.fsyncSegments()));
        syncs.forEach((appender, sync) -> {
            try {
                Deadline.NEVER.await(sync);
                forget(appender);
            } catch (ShardgateException unsynced) {
                LOG.debug("The journal is kept for a queue that cannot be synced", unsynced);
            }
        });
        if (!dependOnJournal.isEmpty()) {
            return AFTER_FAILURE;
        }
        if (hasJournalFailed) {
            discardJournal();
            return AFTER_FAILURE;
        }
        for (int left = erasures.size(); left > 0; left--) {
            discardJournal();
            erasures.remove().complete(true);
        }
        if (journal != null) {
            journal.rewind();
        }
        isCheckpointing = false;
        if (!erasures.isEmpty()) {
            rounds.wake();
        }
        return BackgroundJob.UNTIL_WOKEN;
    }

    /** After a failure it is unknown what the kernel has kept of the file, so the next round starts a new journal. */
    private void discardJournal() throws IOException {
        if (journal != null) {
            journal.delete();
        }
        journal = null;
        hasJournalFailed = false;
    }
}
