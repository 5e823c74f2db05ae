package io.shardgate.gateway.batching;

import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/**
 * The wait between two group commits, as Kafka's {@code linger.ms}. A producer that has its answer usually sends again
 * at once, so waiting for it takes one commit or fsync where there would have been two.
 *
 * <p>The wait ends early once as many inserts have arrived as were under way. The foreground lanes share one count, because a
 * producer's next rows may go to other shards. With 32 producers a commit then holds about 29 inserts, where a
 * fixed wait of 5 ms gives it about 15.
 */
public final class Linger {
    private final Duration longest;
    private long arrivals;
    private int underWay;

    /** The lowest target that a lane waits for. Other arrivals wake nobody. */
    private long soonestAwaited = Long.MAX_VALUE;

    public Linger(Duration longest) {
        this.longest = longest;
    }

    /** Counts an insert that has submitted all of its pieces. */
    public synchronized void arrive() {
        underWay++;
        arrivals++;
        if (arrivals >= soonestAwaited) {
            soonestAwaited = Long.MAX_VALUE;
            notifyAll();
        }
    }

    /** Counts an insert that has its answer. */
    public synchronized void leave() {
        underWay--;
    }

    public synchronized long arrivals() {
        return arrivals;
    }

    public synchronized int underWay() {
        return underWay;
    }

    /** Waits until the count of arrivals has reached the target, or the linger has passed. */
    public synchronized void awaitArrivals(long target) {
        Deadline.after(longest).await(this, () -> {
            if (arrivals < target) {
                soonestAwaited = Math.min(soonestAwaited, target);
            }
            return arrivals >= target;
        });
    }
}
