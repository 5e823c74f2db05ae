package io.shardgate.gateway.queue.log;

import io.shardgate.concurrent.Deadline;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * The pause between rounds of syncs, in which more inserts gather: a round costs as much CPU as two small ones. It ends
 * once half as many wait as have lately been about. The other half then keeps the processor busy during the fsync.
 */
final class Rest {
    private static final Duration LONGEST = Duration.ofNanos(1_200_000);
    private static final double KEPT_EACH_ROUND = 0.99;

    private int waiting;
    private int served;
    private double crowd;
    private CompletableFuture<Boolean> gathered = new CompletableFuture<>();

    /** One more waits for the next round. */
    synchronized void arrive() {
        if (++waiting >= crowd / 2) {
            gathered.complete(true);
        }
    }

    synchronized void beginRound() {
        served = waiting;
        waiting = 0;
    }

    void take() {
        Deadline.after(LONGEST).await(nextGathering());
    }

    private synchronized CompletableFuture<Boolean> nextGathering() {
        crowd = Math.max(crowd * KEPT_EACH_ROUND, served + waiting);
        gathered = waiting >= crowd / 2 ? CompletableFuture.completedFuture(true) : new CompletableFuture<>();
        return gathered;
    }
}
