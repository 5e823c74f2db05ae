package io.shardgate.gateway.delivery.background;

import io.github.resilience4j.core.IntervalFunction;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.Outbox;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The background job that empties one outbox. It decides when its {@link BatchSender} sends: it lets small pieces
 * accumulate, backs off after failures, obeys SYSTEM STOP DISTRIBUTED SENDS, and serves flushes.
 */
public final class QueueSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueueSender.class);
    /** The least time between the starts of two batches, unless the first was full. */
    private static final Duration MIN_BATCH_INTERVAL = Duration.ofMillis(100);
    /**
     * The longest time between two batches while inserts keep coming. Waiting pays, because a commit costs a shard as
     * much as a thousand small pieces, and its part must be merged later.
     */
    private static final Duration MAX_BATCH_INTERVAL = Duration.ofSeconds(1);

    /**
     * With this much queued, the sender stops waiting for more. It is about a full batch of rows that
     * shrink well.
     */
    private static final long TARGET_BATCH_BYTES = 6 << 20;

    /** How often the sender checks whether inserts are still coming. */
    private static final Duration RECHECK_INTERVAL = Duration.ofMillis(40);

    private static final IntervalFunction BACKOFF =
            IntervalFunction.ofExponentialBackoff(MIN_BATCH_INTERVAL, 2, Duration.ofSeconds(2));

    private final Outbox outbox;
    private final BatchSender batchSender;
    private final Clock clock;
    private final Context context;
    private final BackgroundJob job;
    private final Queue<Flush> requested = new ConcurrentLinkedQueue<>();
    private final List<Flush> flushing = new ArrayList<>();
    private final AtomicBoolean isIdle = new AtomicBoolean();
    private Deadline earliestSend = Deadline.after(Duration.ZERO);
    private Deadline latestSend = earliestSend;
    private long endAtLastCheck;
    private long targetBytes = TARGET_BATCH_BYTES;
    private volatile boolean isCancelled;
    private volatile FailureState failureState = FailureState.NONE;

    /** What a sender needs to know of the rest of the gateway. */
    interface Context {
        boolean isStopped(Outbox outbox);

        /** Returns false once the outbox's replica is no longer a destination of its queue. */
        boolean isCurrent(Outbox outbox);

        boolean areInsertsUnderWay(Outbox outbox);

        /** Whether an insert into any table is under way. */
        boolean areInsertsUnderWay();

        /** Waits until the weights that routed the queue's pieces are settled, and throws if that takes too long. */
        void awaitSettled(Outbox outbox);

        void onProgress();

        /**
         * Runs a retry, unless another sender to the same shard is retrying. So an unreachable shard ties up the memory
         * of only one batch.
         */
        Duration retryExclusively(int shard, BackgroundJob.Step attempt) throws IOException;
    }

    /** How many sends in a row have failed. The reason and time of the last failure remain after a success. */
    public record FailureState(int failures, String reason, Instant time) {
        static final FailureState NONE = new FailureState(0, "", Instant.EPOCH);
    }

    private record Flush(long belowNumber, CompletableFuture<Boolean> done) {}

    QueueSender(Outbox outbox, BatchSender.Dependencies dependencies, Context context, Scheduler scheduler) {
        this.outbox = outbox;
        this.context = context;
        batchSender = new BatchSender(outbox, dependencies);
        clock = dependencies.clock();
        job = new BackgroundJob("Sending " + outbox.queue().folder(), scheduler, this::step);
    }

    public Outbox outbox() {
        return outbox;
    }

    public FailureState failureState() {
        return failureState;
    }

    /** Makes the sender check its queue at once, even if it is backing off. */
    void wake() {
        job.wake();
    }

    /** Wakes an idle sender. One that is accumulating a batch or backing off keeps its schedule. */
    void onNewRecords() {
        if (isIdle.getAndSet(false)) {
            job.wake();
        }
    }

    /**
     * Sends the records below a number and every parked piece, even while sends are stopped. The future fails at the
     * first failed send.
     */
    public Future<Boolean> flush(long belowNumber) {
        Flush flush = new Flush(belowNumber, new CompletableFuture<>());
        requested.add(flush);
        job.wake();
        if (isCancelled) {
            flush.done().completeExceptionally(closed());
        }
        return flush.done();
    }

    /** Starts no further batch. */
    void cancel() {
        isCancelled = true;
        job.cancel();
    }

    @Override
    public void close() {
        cancel();
        job.close();
        acceptFlushes();
        failFlushes(closed());
    }

    private static ShardgateException closed() {
        return ErrorCode.NETWORK_ERROR.exception("The queue's sender was closed. Try again");
    }

    private Duration step() {
        // This is set before the queue is read, so that a record which arrives after the read wakes the sender.
        isIdle.set(true);
        // This is read before the stop switch, so that nothing which was queued after a stop is sent.
        long acknowledged = outbox.queue().endNumber();
        acceptFlushes();
        if (!context.isCurrent(outbox) || (flushing.isEmpty() && context.isStopped(outbox))) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        try {
            context.awaitSettled(outbox);
            if (!flushing.isEmpty()) {
                return flushSome();
            }
            return failureState.failures() == 0
                    ? sendSome(acknowledged)
                    : context.retryExclusively(outbox.queue().key().shard(), () -> sendSome(acknowledged));
        } catch (IOException | RuntimeException thrown) {
            return backOff(ShardgateException.of(thrown));
        }
    }

    private Duration sendSome(long belowNumber) throws IOException {
        // A record that arrived during the last send has woken the job, and must not shorten the wait.
        Duration wait = timeUntilNextBatch(belowNumber);
        if (wait.compareTo(Duration.ZERO) > 0) {
            isIdle.set(false);
            return wait;
        }
        Deadline next = Deadline.after(MIN_BATCH_INTERVAL);
        Deadline nextAtLatest = Deadline.after(MAX_BATCH_INTERVAL);
        // The first large batch gets a random size. Otherwise senders that began together would always send together.
        targetBytes = outbox.unsentBytes() >= targetBytes
                ? TARGET_BATCH_BYTES
                : TimeAndRandom.current().random().nextLong(TARGET_BATCH_BYTES / 4, TARGET_BATCH_BYTES);
        BatchSender.Result parked = batchSender.sendParked();
        BatchSender.Result queued = batchSender.sendQueued(belowNumber);
        succeeded();
        if (parked == BatchSender.Result.NOTHING_TO_SEND
                && queued == BatchSender.Result.NOTHING_TO_SEND
                && outbox.hasPassed(belowNumber)) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        isIdle.set(false);
        boolean hasMore = parked != BatchSender.Result.NOTHING_TO_SEND || queued == BatchSender.Result.SENT_FULL;
        earliestSend = hasMore ? Deadline.after(Duration.ZERO) : next;
        // What a full batch has left behind may wait for more, but only for as long as it could before.
        if (parked != BatchSender.Result.NOTHING_TO_SEND) {
            latestSend = earliestSend;
        } else if (!hasMore) {
            latestSend = nextAtLatest;
        }
        return earliestSend.remaining();
    }

    private Duration timeUntilNextBatch(long endNumber) {
        // With many tables, a busy table is often between two inserts. So a queue that still grows also counts as busy.
        boolean isMoreComing =
                context.areInsertsUnderWay(outbox) || (endNumber > endAtLastCheck && context.areInsertsUnderWay());
        endAtLastCheck = endNumber;
        boolean isWorthMore = !latestSend.hasPassed() && outbox.unsentBytes() < targetBytes;
        return earliestSend.hasPassed() && isWorthMore && isMoreComing
                ? Collections.min(List.of(RECHECK_INTERVAL, latestSend.remaining()))
                : earliestSend.remaining();
    }

    private Duration flushSome() throws IOException {
        Flush first = flushing.get(0);
        if (batchSender.sendParked() == BatchSender.Result.NOTHING_TO_SEND) {
            batchSender.sendQueued(first.belowNumber());
            if (outbox.hasPassed(first.belowNumber())) {
                flushing.remove(0).done().complete(true);
            }
        }
        succeeded();
        return Duration.ZERO;
    }

    private void succeeded() {
        if (failureState.failures() > 0) {
            LOG.info("{} is sending again", this);
            failureState = new FailureState(0, failureState.reason(), failureState.time());
        }
        context.onProgress();
    }

    private Duration backOff(ShardgateException failure) {
        isIdle.set(false);
        if (failureState.failures() == 0) {
            LOG.warn("{} cannot send, and keeps trying: {}", this, failure.message());
        }
        failureState = new FailureState(failureState.failures() + 1, failure.describe(), clock.instant());
        failFlushes(failure);
        // The jitter keeps the queues of a recovering shard from all retrying at once.
        long millis = BACKOFF.apply(Math.min(failureState.failures(), 10));
        return Duration.ofMillis(TimeAndRandom.current().random().nextLong(millis * 4 / 5, millis * 6 / 5));
    }

    private void acceptFlushes() {
        for (Flush flush = requested.poll(); flush != null; flush = requested.poll()) {
            outbox.parked().makeAllDue();
            flushing.add(flush);
        }
    }

    private void failFlushes(ShardgateException failure) {
        flushing.forEach(flush -> flush.done().completeExceptionally(failure));
        flushing.clear();
    }

    @Override
    public String toString() {
        return "The queue in " + outbox.queue().folder()
                + (outbox.replica().isEmpty() ? "" : " to " + outbox.replica());
    }
}
