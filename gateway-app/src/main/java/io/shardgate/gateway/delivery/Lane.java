package io.shardgate.gateway.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.PieceSpool;
import io.shardgate.schema.Schema;
import io.shardgate.wire.Batch;
import io.shardgate.wire.BatchRoom;
import io.shardgate.wire.Outcome;
import io.shardgate.work.Deadline;
import io.shardgate.work.Job;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Scheduler;
import io.shardgate.work.Surroundings;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The foreground inserts to one destination: a source held in memory, with one batch in flight. */
final class Lane implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** How long an insert without a deadline waits for a failing shard: enough for a failover, not for an outage. */
    private static final Duration SHORT_WAIT = Duration.ofSeconds(1);

    /** After a shared batch the lane waits for its producers to come back, never longer than the batch took. */
    private static final Duration WAIT_FOR_EACH = Duration.ofMillis(1);

    private final Destination destination;
    private final Crowd crowd;
    private final Failover failover;
    private final ClusterView cluster;
    private final MemoryBudget memory;
    private final Job job;
    private final UUID source = Surroundings.current().newId();
    private final Set<Parcel> waiting = new LinkedHashSet<>();
    private long nextNumber = 1;

    /** A piece on its way. All but its future is guarded by the lane. */
    final class Parcel {
        private final PieceSpool.Entry entry;
        private final long number = nextNumber++;
        private final CompletableFuture<Outcome> outcome = new CompletableFuture<>();
        private final boolean hasDeadline;
        private Outcome.@Nullable Failure failure;
        private @Nullable Deadline giveUp;
        private boolean isInFlight;

        private Parcel(PieceSpool.Entry entry, boolean hasDeadline) {
            this.entry = entry;
            this.hasDeadline = hasDeadline;
        }

        CompletableFuture<Outcome> outcome() {
            return outcome;
        }

        /** Stops trying, and returns the outcome as it then stands. */
        Outcome withdraw(ShardgateException why) {
            synchronized (Lane.this) {
                ShardgateException reason = failure == null
                        ? why
                        : why.withMessage(why.message() + ". Before that: "
                                + failure.reason().message());
                finish(
                        this,
                        isInFlight || failure instanceof Outcome.Unknown
                                ? new Outcome.Unknown(reason)
                                : new Outcome.Deferred(reason));
                return outcome.join();
            }
        }
    }

    Lane(
            Destination destination,
            Crowd crowd,
            Failover failover,
            ClusterView cluster,
            MemoryBudget memory,
            Scheduler scheduler) {
        this.destination = destination;
        this.crowd = crowd;
        this.failover = failover;
        this.cluster = cluster;
        this.memory = memory;
        job = new Job("The foreground lane to " + destination, scheduler, this::step);
    }

    /** @param hasDeadline whether the caller withdraws them in time, so that the lane need never give up */
    synchronized List<Parcel> submit(List<PieceSpool.Entry> entries, boolean hasDeadline) {
        List<Parcel> parcels = new ArrayList<>(entries.size());
        for (PieceSpool.Entry entry : entries) {
            parcels.add(new Parcel(entry, hasDeadline));
        }
        waiting.addAll(parcels);
        job.wake();
        return parcels;
    }

    @Override
    public void close() {
        job.close();
        synchronized (this) {
            List.copyOf(waiting)
                    .forEach(parcel ->
                            parcel.withdraw(ErrorCode.NETWORK_ERROR.exception("The gateway is shutting down")));
        }
    }

    private Duration step() {
        long arrivalsBefore = crowd.arrivals();
        BatchRoom room = new BatchRoom();
        List<Parcel> parcels = takeBatch(room);
        if (parcels.isEmpty()) {
            return Job.UNTIL_WOKEN;
        }
        long start = Surroundings.current().nanoTime();
        List<Outcome> outcomes = send(parcels);
        long tookNanos = Surroundings.current().nanoTime() - start;
        int expected = crowd.present();
        boolean areDecided = true;
        synchronized (this) {
            for (int i = 0; i < parcels.size(); i++) {
                record(parcels.get(i), outcomes.get(i));
                areDecided &= outcomes.get(i).isDecided();
            }
        }
        if (areDecided && !room.isFull()) {
            long patience = Math.min(tookNanos, WAIT_FOR_EACH.toNanos() * (parcels.size() - 1));
            crowd.awaitArrivals(arrivalsBefore + expected, Deadline.after(Duration.ofNanos(patience)));
        }
        return areDecided ? Duration.ZERO : RETRY_PAUSE;
    }

    private synchronized List<Parcel> takeBatch(BatchRoom room) {
        List<Parcel> parcels = new ArrayList<>();
        for (Iterator<Parcel> next = waiting.iterator(); next.hasNext() && !room.isFull(); ) {
            Parcel parcel = next.next();
            parcel.isInFlight = true;
            room.take(parcel.entry.heapBytes());
            parcels.add(parcel);
        }
        return parcels;
    }

    private List<Outcome> send(List<Parcel> parcels) {
        try (MemoryBudget.Reservation ignored = memory.reserve(
                parcels.stream().mapToLong(parcel -> parcel.entry.bytes()).sum())) {
            Schema schema = cluster.schema();
            List<Batch.Item> items = new ArrayList<>();
            for (Parcel parcel : parcels) {
                items.add(
                        new Batch.Item(parcel.number, parcel.entry.load().upgradedForForeground(schema.upgradedAt())));
            }
            return failover.send(destination, new Batch(source, parcels.get(0).number, schema.version(), items));
        } catch (IOException | ShardgateException unsent) {
            // Most likely one insert has just given up and closed its spool. The others go in the next batch.
            return Collections.nCopies(parcels.size(), new Outcome.Deferred(ShardgateException.of(unsent)));
        }
    }

    private void record(Parcel parcel, Outcome latest) {
        parcel.isInFlight = false;
        Outcome outcome = parcel.failure == null ? latest : latest.after(parcel.failure);
        if (outcome instanceof Outcome.Failure failure && latest.mayDifferElsewhere()) {
            parcel.failure = failure;
            parcel.giveUp = parcel.giveUp == null ? Deadline.after(SHORT_WAIT) : parcel.giveUp;
            if (parcel.hasDeadline || !parcel.giveUp.hasPassed()) {
                return;
            }
        }
        finish(parcel, outcome);
    }

    private void finish(Parcel parcel, Outcome outcome) {
        waiting.remove(parcel);
        parcel.outcome.complete(outcome);
    }
}
