package io.shardgate.gateway.delivery;

import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.insert.Insert;
import io.shardgate.insert.Outcomes;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.settings.InsertSettings;
import io.shardgate.wire.Outcome;
import io.shardgate.work.Deadline;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Hands an insert's pieces to their shards and waits until all have committed. Nothing is kept at the gateway. */
public final class Foreground implements AutoCloseable {
    private final Function<Destination, Lane> newLane;
    private final ClusterView cluster;
    private final Crowd crowd = new Crowd();
    private final Map<Route, Lane> lanes = new ConcurrentHashMap<>();

    /** A lane keeps its order, so inserts that may wait for a quorum do not share one with those that need not. */
    private record Route(Destination destination, boolean needsPeers) {}

    private record Shipment(int shard, List<PieceSpool.Entry> pieces, List<Lane.Parcel> parcels) {}

    public Foreground(Failover failover, ClusterView cluster, MemoryBudget memory, Scheduler scheduler) {
        this.cluster = cluster;
        newLane = destination -> new Lane(destination, crowd, failover, cluster, memory, scheduler);
    }

    /** The deadline that the insert's settings give it, counted from now. */
    public static Deadline deadlineOf(Insert insert) {
        long seconds = insert.settings().get(InsertSettings.TIMEOUT);
        return seconds == 0 ? Deadline.NEVER : Deadline.after(Duration.ofSeconds(seconds));
    }

    /** The receipt, or a failure that gives each shard's outcome. */
    public Receipt deliver(Insert insert, PieceSpool spool, Deadline deadline) {
        List<Shipment> shipments = new ArrayList<>();
        boolean needsPeers = insert.settings().get(InsertSettings.QUORUM).among(2) > 1;
        for (PieceSpool.Share share : spool.byShard()) {
            for (Destination destination : Destination.allFor(insert, share.shard(), cluster.topology())) {
                Lane lane =
                        lanes.computeIfAbsent(new Route(destination, needsPeers), route -> newLane.apply(destination));
                shipments.add(new Shipment(
                        share.shard(), share.pieces(), lane.submit(share.pieces(), !deadline.equals(Deadline.NEVER))));
            }
        }
        Outcomes outcomes = new Outcomes();
        crowd.arrive();
        try {
            awaitTogether(shipments, deadline);
            for (Shipment shipment : shipments) {
                outcomes.addCopy(shipment.shard(), shipment.pieces(), await(shipment, insert, deadline));
            }
        } finally {
            crowd.leave();
        }
        return outcomes.receiptFor(insert);
    }

    @Override
    public void close() {
        lanes.values().forEach(Lane::close);
    }

    /** Spares the thread a wake for each shard, unless a failure would have later pieces to withdraw. */
    private static void awaitTogether(List<Shipment> shipments, Deadline deadline) {
        CompletableFuture<?>[] outcomes = new CompletableFuture<?>[shipments.size()];
        for (int i = 0; i < outcomes.length; i++) {
            List<Lane.Parcel> parcels = shipments.get(i).parcels();
            if (parcels.size() > 1) {
                return;
            }
            outcomes[i] = parcels.get(0).outcome();
        }
        deadline.await(CompletableFuture.allOf(outcomes).thenApply(all -> true));
    }

    private static List<Outcome> await(Shipment shipment, Insert insert, Deadline deadline) {
        List<Outcome> outcomes = new ArrayList<>();
        ShardgateException stoppedBy = null;
        for (Lane.Parcel parcel : shipment.parcels()) {
            Outcome outcome = stoppedBy != null
                    ? parcel.withdraw(stoppedBy)
                    : deadline.await(parcel.outcome()).orElseGet(() -> parcel.withdraw(timedOut(insert)));
            if (stoppedBy == null && outcome instanceof Outcome.Failure failure) {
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
