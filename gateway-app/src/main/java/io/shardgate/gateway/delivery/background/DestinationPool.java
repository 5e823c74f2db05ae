package io.shardgate.gateway.delivery.background;

import io.shardgate.concurrent.BoundedScheduler;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The threads that the senders of all tables to one destination share. Each destination has its own, so a shard that
 * hangs holds up no other. So does each epoch, because the rows of new weights wait for those of the old.
 *
 * <p>If the whole destination hangs, the senders that wait for a thread get the failure of the first that timed out.
 * Otherwise each would wait for a timeout of its own, and a flush would take many timeouts to fail.
 */
final class DestinationPool implements ShardWriter {
    /** A node commits the batches that it has at one time together, so fewer threads would mean more commits. */
    static final int THREADS = 16;

    /** A failure that took this long counts as a timeout, and is shared for as long. */
    private static final Duration STALL = Duration.ofSeconds(1);

    private final Key key;
    private final ShardWriter writer;
    private final EpochTracker epochs;
    private final Scheduler scheduler;
    private final AtomicLong answers = new AtomicLong();
    private volatile @Nullable Stall stall;

    record Key(Destination destination, int epoch) {
        static Key of(Outbox outbox) {
            return new Key(Destination.of(outbox), outbox.queue().key().epoch());
        }
    }

    private record Stall(ShardgateException failure, Deadline end) {}

    DestinationPool(Key key, ShardWriter writer, EpochTracker epochs, Scheduler threads) {
        this.key = key;
        this.writer = writer;
        this.epochs = epochs;
        scheduler = new BoundedScheduler(threads, THREADS);
    }

    Scheduler scheduler() {
        return scheduler;
    }

    /** Waits until the pool's weights are settled. Throws if that takes too long, or if the destination hangs. */
    void awaitReady() {
        Stall last = stall;
        if (last != null && !last.end().hasPassed()) {
            throw last.failure();
        }
        try {
            epochs.awaitSettled(key.epoch());
        } catch (ShardgateException unsettled) {
            share(unsettled);
            throw unsettled;
        }
    }

    @Override
    public List<PieceOutcome> send(Destination to, Batch batch) {
        long answersBefore = answers.get();
        Deadline slow = Deadline.after(STALL);
        List<PieceOutcome> outcomes = writer.send(to, batch);
        if (!(outcomes.get(0) instanceof PieceOutcome.Failure failure) || !failure.isWorthFailover()) {
            answers.incrementAndGet();
            stall = null;
        } else if (slow.hasPassed() && answers.get() == answersBefore) {
            // No other table got through meanwhile, so the fault is not this table's.
            share(failure.reason());
        }
        return outcomes;
    }

    private void share(ShardgateException failure) {
        if (scheduler.hasWaitingTasks()) {
            stall = new Stall(failure, Deadline.after(STALL));
        }
    }
}
