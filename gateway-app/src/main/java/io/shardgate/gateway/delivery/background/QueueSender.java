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

/** Decides when one outbox sends: gathering small pieces, backing off from failures, stopping and flushing. */
public final class QueueSender implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueueSender.class);
    private static final Duration GATHER = Duration.ofMillis(100);
    /** While inserts keep coming. A commit costs a shard as much as a thousand small pieces, and its part is merged again. */
    private static final Duration LONGEST_GATHER = Duration.ofSeconds(1);

    /** A larger batch costs a shard more for each row, since it no longer fits in the processor's cache. */
    private static final long ENOUGH_BYTES = 2560 << 10;

    /** How often it looks again while inserts are under way. */
    private static final Duration FURTHER_GATHER = Duration.ofMillis(40);

    private static final IntervalFunction BACKOFF =
            IntervalFunction.ofExponentialBackoff(GATHER, 2, Duration.ofSeconds(2));

    private final Outbox outbox;
    private final BatchSender batchSender;
    private final Clock clock;
    private final Context rules;
    private final BackgroundJob job;
    private final Queue<Flush> requested = new ConcurrentLinkedQueue<>();
    private final List<Flush> flushing = new ArrayList<>();
    private final AtomicBoolean isIdle = new AtomicBoolean();
    private Deadline gathered = Deadline.after(Duration.ZERO);
    private Deadline gatheredAtLatest = gathered;
    private long endAtLastLook;
    private long enoughBytes = ENOUGH_BYTES;
    private volatile boolean isCancelled;
    private volatile FailureState failureState = FailureState.NONE;

    /** What a sender is told from outside. */
    interface Context {
        boolean isStopped(Outbox outbox);

        /** False once the queue should go to other destinations than this. */
        boolean isCurrent(Outbox outbox);

        boolean areInsertsUnderWay(Outbox outbox);

        /** Into any table. */
        boolean areInsertsUnderWay();

        /** Throws if the weights that the queue was routed by are new, and stay unsettled. */
        void awaitSettled(Outbox outbox);

        void madeProgress();

        /** Runs the try unless another failing sender of the shard is at one, which would hold its batch in memory as long. */
        Duration tryAlone(int shard, BackgroundJob.Step attempt) throws IOException;
    }

    /** @param failures how many sends in a row have failed; the last reason outlasts them */
    public record FailureState(int failures, String reason, Instant time) {
        static final FailureState NONE = new FailureState(0, "", Instant.EPOCH);
    }

    private record Flush(long belowNumber, CompletableFuture<Boolean> done) {}

    QueueSender(Outbox outbox, BatchSender.Dependencies dependencies, Context rules, Scheduler scheduler) {
        this.outbox = outbox;
        this.rules = rules;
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

    /** Has the sender look again at once, even if it is backing off. */
    void wake() {
        job.wake();
    }

    /** New records do not hurry a sender that is gathering or backing off. */
    void onNewRecords() {
        if (isIdle.getAndSet(false)) {
            job.wake();
        }
    }

    /** Sends the records below a number and every parked piece, even while stopped. Fails at the first failed send. */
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
        // Before the look at the queue, so that a record which that look misses wakes the sender.
        isIdle.set(true);
        // Before the look at the switch, so that nothing queued after a stop is sent.
        long acknowledged = outbox.queue().endNumber();
        acceptFlushes();
        if (!rules.isCurrent(outbox) || (flushing.isEmpty() && rules.isStopped(outbox))) {
            return BackgroundJob.UNTIL_WOKEN;
        }
        try {
            rules.awaitSettled(outbox);
            if (!flushing.isEmpty()) {
                return flushSome();
            }
            return failureState.failures() == 0
                    ? sendSome(acknowledged)
                    : rules.tryAlone(outbox.queue().key().shard(), () -> sendSome(acknowledged));
        } catch (IOException | RuntimeException thrown) {
            return backOff(ShardgateException.of(thrown));
        }
    }

    private Duration sendSome(long belowNumber) throws IOException {
        // Records that came during the last send have woken the job.
        Duration wait = restOfGathering(belowNumber);
        if (wait.compareTo(Duration.ZERO) > 0) {
            isIdle.set(false);
            return wait;
        }
        Deadline next = Deadline.after(GATHER);
        Deadline nextAtLatest = Deadline.after(LONGEST_GATHER);
        // A first large batch is cut short by chance, or senders that began together would always send together.
        enoughBytes = outbox.unsentBytes() >= enoughBytes
                ? ENOUGH_BYTES
                : TimeAndRandom.current().random().nextLong(ENOUGH_BYTES / 4, ENOUGH_BYTES);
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
        gathered = hasMore ? Deadline.after(Duration.ZERO) : next;
        gatheredAtLatest = hasMore ? gathered : nextAtLatest;
        return gathered.remaining();
    }

    private Duration restOfGathering(long endNumber) {
        // Where many tables share the producers, each is often between two inserts.
        boolean isMoreComing =
                rules.areInsertsUnderWay(outbox) || (endNumber > endAtLastLook && rules.areInsertsUnderWay());
        endAtLastLook = endNumber;
        boolean isWorthMore = !gatheredAtLatest.hasPassed() && outbox.unsentBytes() < enoughBytes;
        return gathered.hasPassed() && isWorthMore && isMoreComing
                ? Collections.min(List.of(FURTHER_GATHER, gatheredAtLatest.remaining()))
                : gathered.remaining();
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
        rules.madeProgress();
    }

    private Duration backOff(ShardgateException failure) {
        isIdle.set(false);
        if (failureState.failures() == 0) {
            LOG.warn("{} cannot send, and keeps trying: {}", this, failure.message());
        }
        failureState = new FailureState(failureState.failures() + 1, failure.describe(), clock.instant());
        failFlushes(failure);
        // Spread, so that the queues of a shard that comes back do not all arrive at once.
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
