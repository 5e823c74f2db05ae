package io.shardgate.gateway.queue.log;

import io.shardgate.concurrent.BackgroundJob;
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
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes the records of all of a gateway's queues safe, in rounds. A few small records are safe once they are in the
 * {@link SharedJournal}, which all queues share. The rest are synced in their own segments, side by side.
 *
 * <p>A journal that is full, or has failed, takes no more until every queue that relies on it has synced its own
 * segments. Inserts do not wait for that: their rounds just do without the journal.
 */
public final class FsyncScheduler implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FsyncScheduler.class);

    private static final Duration AFTER_FAILURE = Duration.ofSeconds(1);

    /** An fsync costs as much CPU as two small inserts, so little is gained by sharing it among more than this many. */
    private static final int FULL_GROUP = 16;

    private final Path root;
    private final int journalBytes;
    private final Scheduler scheduler;
    private final BackgroundJob rounds;
    private final BackgroundJob clearing;
    private final Linger linger;
    private final Queue<LogAppender> enlisted = new ConcurrentLinkedQueue<>();

    /** Those with records that only the journal has made safe. */
    private final Set<LogAppender> relying = Collections.synchronizedSet(new LinkedHashSet<>());

    /** Says which job the journal belongs to: the clearing one, or else that of the rounds. */
    private volatile boolean isClearing;

    private @Nullable SharedJournal journal;
    private boolean hasJournalFailed;
    private boolean wasLastRoundJournalled;

    /** Must come before the queues are opened, since it completes their segments. */
    public FsyncScheduler(Path root, int journalBytes, Duration linger, Scheduler scheduler) throws IOException {
        this.root = root;
        this.journalBytes = journalBytes;
        this.linger = new Linger(linger, FULL_GROUP);
        this.scheduler = scheduler;
        SharedJournal.replayAll(root);
        rounds = new BackgroundJob("Syncing the queues", scheduler, this::serve);
        clearing = new BackgroundJob("Clearing the queues' journal", scheduler, this::clear);
    }

    /** Has the appender's next round begun soon. */
    void enlist(LogAppender appender) {
        enlisted.add(appender);
        rounds.wake();
    }

    /** Counts an insert that is about to append to some queues and wait for their fsync. */
    public void expectInsert() {
        linger.join();
    }

    void retryLater(LogAppender appender) {
        Future<?> unused = scheduler.schedule(AFTER_FAILURE, appender::requestRound);
    }

    /** For a queue that no longer needs the journal. */
    void forget(LogAppender appender) {
        relying.remove(appender);
    }

    /** Must come before the queues are closed. The journal stays for the next start unless all of them can be synced. */
    @Override
    public void close() throws IOException {
        clearing.close();
        rounds.close();
        List.copyOf(relying).stream().filter(LogAppender::fsyncOnShutdown).forEach(this::forget);
        if (journal != null && relying.isEmpty()) {
            journal.delete();
        } else if (journal != null) {
            journal.close();
        }
    }

    private Duration serve() {
        if (enlisted.isEmpty()) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        // Large records need their own segment's fsync, so they would gain nothing from a wait.
        if (wasLastRoundJournalled) {
            linger.await();
        }
        linger.closeGroup();
        List<LogAppender.FsyncRound> small = new ArrayList<>();
        try {
            for (int left = enlisted.size(); left > 0; left--) {
                LogAppender appender = enlisted.remove();
                appender.beginRound().ifPresent(round -> {
                    if (round.copy().isPresent() && !isClearing) {
                        relying.add(appender);
                        small.add(round);
                    } else {
                        syncAside(round);
                    }
                });
            }
            if (!small.isEmpty()
                    && !keep(small.stream()
                            .map(round -> round.copy().orElseThrow())
                            .toList())) {
                while (!small.isEmpty()) {
                    syncAside(small.remove(small.size() - 1));
                }
            }
            small.forEach(LogAppender.FsyncRound::finish);
        } finally {
            small.forEach(LogAppender.FsyncRound::failUnlessEnded);
        }
        wasLastRoundJournalled = !small.isEmpty();
        return BackgroundJob.UNTIL_WOKEN;
    }

    private void syncAside(LogAppender.FsyncRound round) {
        try {
            scheduler.execute(round::fsyncSegments);
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            round.fsyncSegments();
        }
    }

    private boolean keep(List<SegmentExtent> copies) {
        try {
            journal = journal == null ? new SharedJournal(root) : journal;
            journal.appendAndFsync(copies);
            if (journal.lapBytes() >= journalBytes) {
                startClearing();
            }
            return true;
        } catch (IOException failure) {
            LOG.warn(
                    "The queues' journal cannot be written, so each queue syncs its own files: {}", failure.toString());
            hasJournalFailed = true;
            startClearing();
            return false;
        }
    }

    private void startClearing() {
        isClearing = true;
        clearing.wake();
    }

    private Duration clear() throws IOException {
        if (!isClearing) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        Map<LogAppender, Future<Boolean>> syncs = new LinkedHashMap<>();
        List.copyOf(relying).forEach(appender -> syncs.put(appender, appender.fsyncSegments()));
        syncs.forEach((appender, sync) -> {
            try {
                Deadline.NEVER.await(sync);
                forget(appender);
            } catch (ShardgateException unsynced) {
                LOG.debug("The journal is kept for a queue that cannot be synced", unsynced);
            }
        });
        if (!relying.isEmpty()) {
            return AFTER_FAILURE;
        }
        if (hasJournalFailed) {
            discardJournal();
            return AFTER_FAILURE;
        }
        if (journal != null) {
            journal.rewind();
        }
        isClearing = false;
        return BackgroundJob.UNTIL_WOKEN;
    }

    /** What the kernel has kept of a file is unknown after a failure, so the next round starts another. */
    private void discardJournal() throws IOException {
        if (journal != null) {
            journal.delete();
        }
        journal = null;
        hasJournalFailed = false;
    }
}
