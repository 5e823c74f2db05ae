package io.shardgate.gateway.delivery.foreground;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.Linger;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.insert.Insert;
import io.shardgate.insert.InsertOutcomeCollector;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.settings.InsertSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * Delivers a foreground insert: submits its pieces to a {@link ForegroundLane} for each destination, and waits until
 * the shards have committed them. The gateway writes nothing to its queues.
 */
public final class ForegroundDelivery implements AutoCloseable {
    private final Function<Destination, ForegroundLane> newLane;
    private final ClusterView cluster;
    private final Linger linger;

    private final Map<LaneKey, ForegroundLane> lanes = new ConcurrentHashMap<>();

    /**
     * A lane sends in order, so inserts that may wait for a quorum get their own lane and do not hold up the others.
     */
    private record LaneKey(Destination destination, boolean needsPeers) {}

    /** One insert's pieces in one lane. */
    private record Submission(
            int shard, List<PieceSpool.SpooledPiece> pieces, List<ForegroundLane.SubmittedPiece> submitted) {}

    public ForegroundDelivery(
            ShardWriter writer, ClusterView cluster, MemoryBudget memory, Duration linger, Scheduler scheduler) {
        this.cluster = cluster;
        this.linger = new Linger(linger);
        newLane = destination -> new ForegroundLane(destination, writer, cluster, memory, this.linger, scheduler);
    }

    /** Returns the deadline that the insert's timeout setting gives it, counted from now. */
    public static Deadline deadlineOf(Insert insert) {
        long seconds = insert.settings().get(InsertSettings.TIMEOUT);
        return seconds == 0 ? Deadline.NEVER : Deadline.after(Duration.ofSeconds(seconds));
    }

    /**
     * Returns the receipt once every shard has committed. Otherwise it throws a failure that gives each shard's
     * outcome.
     */
    public Receipt deliver(Insert insert, PieceSpool spool, Deadline deadline) {
        List<Submission> submissions = new ArrayList<>();
        boolean needsPeers = insert.settings().get(InsertSettings.QUORUM).requiredCopies(2) > 1;
        for (PieceSpool.ShardPieces shardPieces : spool.byShard()) {
            for (Destination destination : Destination.allFor(insert, shardPieces.shard(), cluster.topology())) {
                ForegroundLane lane =
                        lanes.computeIfAbsent(new LaneKey(destination, needsPeers), key -> newLane.apply(destination));
                submissions.add(new Submission(
                        shardPieces.shard(),
                        shardPieces.pieces(),
                        lane.submit(shardPieces.pieces(), !deadline.equals(Deadline.NEVER))));
            }
        }
        InsertOutcomeCollector outcomes = new InsertOutcomeCollector();

        linger.arrive();
        try {
            awaitTogether(submissions, deadline);
            for (Submission submission : submissions) {
                outcomes.addCopy(submission.shard(), submission.pieces(), await(submission, insert, deadline));
            }
        } finally {
            linger.leave();
        }

        return outcomes.receiptFor(insert);
    }

    @Override
    public void close() {
        lanes.values().forEach(ForegroundLane::close);
    }

    /**
     * Waits for all shards at once, so that the thread is woken once and not for each shard. It does nothing if a lane
     * has several of the pieces, because the caller must withdraw the later ones as soon as one fails.
     */
    private static void awaitTogether(List<Submission> submissions, Deadline deadline) {
        CompletableFuture<?>[] outcomes = new CompletableFuture<?>[submissions.size()];
        for (int i = 0; i < outcomes.length; i++) {
            List<ForegroundLane.SubmittedPiece> pieces = submissions.get(i).submitted();
            if (pieces.size() > 1) {
                return;
            }
            outcomes[i] = pieces.get(0).outcome();
        }
        deadline.await(CompletableFuture.allOf(outcomes).thenApply(all -> true));
    }

    private static List<PieceOutcome> await(Submission submission, Insert insert, Deadline deadline) {
        List<PieceOutcome> outcomes = new ArrayList<>();
        ShardgateException stoppedBy = null;
        for (ForegroundLane.SubmittedPiece piece : submission.submitted()) {
            PieceOutcome outcome = stoppedBy != null
                    ? piece.withdraw(stoppedBy)
                    : deadline.await(piece.outcome()).orElseGet(() -> piece.withdraw(timedOut(insert)));
            if (stoppedBy == null && outcome instanceof PieceOutcome.Failure failure) {
                stoppedBy = failure.reason();
            }
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private static ShardgateException timedOut(Insert insert) {
        return ErrorCode.TIMEOUT_EXCEEDED.exception(
                "Not committed within " + insert.settings().get(InsertSettings.TIMEOUT) + " s");
    }
}
