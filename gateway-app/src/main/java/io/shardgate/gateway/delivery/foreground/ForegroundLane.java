package io.shardgate.gateway.delivery.foreground;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.batching.Linger;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.insert.PieceSpool;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.Schema;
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

/**
 * Batches the foreground inserts to one destination. A lane is a source that lives in memory: it numbers its pieces,
 * sends them in that order with one batch in flight, and retries under the same numbers, so that the shard's mark drops
 * a piece that arrives twice.
 */
final class ForegroundLane implements AutoCloseable {
    private static final Duration RETRY_PAUSE = Duration.ofMillis(100);

    /** How long a piece without a deadline is retried. It is long enough for a writer, but not for an outage. */
    private static final Duration RETRY_TIME_WITHOUT_DEADLINE = Duration.ofSeconds(1);

    private final Destination destination;
    private final Linger linger;
    private final ShardWriter writer;
    private final ClusterView cluster;
    private final MemoryBudget memory;
    private final BackgroundJob job;
    private final UUID source = TimeAndRandom.current().newId();
    private final Set<SubmittedPiece> waiting = new LinkedHashSet<>();
    private long nextNumber = 1;

    /** A piece that waits in the lane or is in flight. The lane's monitor guards all of its fields but the future. */
    final class SubmittedPiece {
        private final PieceSpool.SpooledPiece entry;
        private final long number = nextNumber++;
        private final CompletableFuture<PieceOutcome> outcome = new CompletableFuture<>();
        private final boolean hasDeadline;
        private PieceOutcome.@Nullable Failure failure;
        private @Nullable Deadline retryDeadline;
        private boolean isInFlight;

        private SubmittedPiece(PieceSpool.SpooledPiece entry, boolean hasDeadline) {
            this.entry = entry;
            this.hasDeadline = hasDeadline;
        }

        CompletableFuture<PieceOutcome> outcome() {
            return outcome;
        }

        /** Stops retrying the piece and returns its outcome, which is unknown if a shard may have received it. */
        PieceOutcome withdraw(ShardgateException why) {
            synchronized (ForegroundLane.this) {
                ShardgateException reason = failure == null
                        ? why
                        : why.withMessage(why.message() + ". Before that: "
                                + failure.reason().message());
                finish(
                        this,
                        isInFlight || failure instanceof PieceOutcome.Unknown
                                ? new PieceOutcome.Unknown(reason)
                                : new PieceOutcome.Deferred(reason));
                return outcome.join();
            }
        }
    }

    ForegroundLane(
            Destination destination,
            ShardWriter writer,
            ClusterView cluster,
            MemoryBudget memory,
            Linger linger,
            Scheduler scheduler) {
        this.destination = destination;
        this.linger = linger;
        this.writer = writer;
        this.cluster = cluster;
        this.memory = memory;
        job = new BackgroundJob("The foreground lane to " + destination, scheduler, this::step);
    }

    /**
     * Adds one insert's pieces to the lane.
     *
     * @param hasDeadline whether the caller withdraws the pieces at its own deadline, so that the lane retries until
     *     then
     */
    synchronized List<SubmittedPiece> submit(List<PieceSpool.SpooledPiece> entries, boolean hasDeadline) {
        List<SubmittedPiece> pieces = new ArrayList<>(entries.size());
        for (PieceSpool.SpooledPiece entry : entries) {
            pieces.add(new SubmittedPiece(entry, hasDeadline));
        }
        waiting.addAll(pieces);

        job.wake();
        return pieces;
    }

    @Override
    public void close() {
        job.close();
        synchronized (this) {
            List.copyOf(waiting)
                    .forEach(
                            piece -> piece.withdraw(ErrorCode.NETWORK_ERROR.exception("The gateway is shutting down")));
        }
    }

    private Duration step() {
        long arrivalsBefore = linger.arrivals();
        boolean wasFull;
        List<SubmittedPiece> pieces;
        List<PieceOutcome> outcomes;
        try (BatchBuilder batch = BatchBuilder.forSpooled(memory)) {
            pieces = fill(batch);
            if (pieces.isEmpty()) {
                return BackgroundJob.UNTIL_WOKEN;
            }
            wasFull = batch.isFull();
            outcomes = send(batch, pieces);
        }

        // This is read before the producers have their answers, so it still counts them.
        int expected = linger.underWay();
        boolean areDecided = true;
        synchronized (this) {
            for (int i = 0; i < pieces.size(); i++) {
                record(pieces.get(i), outcomes.get(i));
                areDecided &= outcomes.get(i).isDecided();
            }
        }

        if (areDecided && !wasFull && pieces.size() > 1) {
            linger.awaitArrivals(arrivalsBefore + expected);
        }
        return areDecided ? Duration.ZERO : RETRY_PAUSE;
    }

    private synchronized List<SubmittedPiece> fill(BatchBuilder batch) {
        List<SubmittedPiece> pieces = new ArrayList<>();
        for (Iterator<SubmittedPiece> next = waiting.iterator(); next.hasNext() && !batch.isFull(); ) {
            SubmittedPiece piece = next.next();
            piece.isInFlight = true;
            batch.addSpooled(piece.number, piece.entry);
            pieces.add(piece);
        }
        return pieces;
    }

    private List<PieceOutcome> send(BatchBuilder builder, List<SubmittedPiece> pieces) {
        try {
            Schema schema = cluster.schema();
            Batch batch = builder.build(source, pieces.get(0).number, schema.version());
            List<Batch.Item> upgraded = new ArrayList<>(pieces.size());
            for (Batch.Item item : batch.items()) {
                upgraded.add(new Batch.Item(item.number(), item.piece().upgradedForForeground(schema.upgradedAt())));
            }
            return writer.send(destination, batch.withItems(upgraded));
        } catch (IOException | ShardgateException unsent) {
            // Most likely an insert has just timed out and closed its spool. The other pieces go in the next batch.
            return Collections.nCopies(pieces.size(), new PieceOutcome.Deferred(ShardgateException.of(unsent)));
        }
    }

    private void record(SubmittedPiece piece, PieceOutcome latest) {
        piece.isInFlight = false;
        PieceOutcome outcome = piece.failure == null ? latest : latest.afterEarlierAttempt(piece.failure);
        if (outcome instanceof PieceOutcome.Failure failure && latest.isWorthFailover()) {
            piece.failure = failure;
            piece.retryDeadline =
                    piece.retryDeadline == null ? Deadline.after(RETRY_TIME_WITHOUT_DEADLINE) : piece.retryDeadline;
            if (piece.hasDeadline || !piece.retryDeadline.hasPassed()) {
                return;
            }
        }
        finish(piece, outcome);
    }

    private void finish(SubmittedPiece piece, PieceOutcome outcome) {
        waiting.remove(piece);
        piece.outcome.complete(outcome);
    }
}
