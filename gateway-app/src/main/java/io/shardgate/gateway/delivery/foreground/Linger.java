package io.shardgate.gateway.delivery.foreground;

import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/**
 * The wait of a lane between two batches, as Kafka's {@code linger.ms}. A producer that has its answer usually sends
 * again at once, so a lane that waits for it needs one commit where it would have needed two.
 *
 * <p>The wait ends early once as many inserts have arrived as were under way. All lanes share the count, because a
 * producer's next rows may go to other shards. With 32 producers a commit then holds about 29 inserts, where a
 * fixed wait of 5 ms gives it about 15.
 */
final class Linger {
    private final Duration longest;
    private long arrivals;
    private int underWay;

    /** The lowest target that a lane waits for. Other arrivals wake nobody. */
    private long soonestAwaited = Long.MAX_VALUE;

    Linger(Duration longest) {
        this.longest = longest;
    }

    /** Counts an insert that has submitted all of its pieces. */
    synchronized void arrive() {
        underWay++;
        arrivals++;
        if (arrivals >= soonestAwaited) {
            soonestAwaited = Long.MAX_VALUE;
            notifyAll();
        }
    }

    /** Counts an insert that has its answer. */
    synchronized void leave() {
        underWay--;
    }

    synchronized long arrivals() {
        return arrivals;
    }

    synchronized int underWay() {
        return underWay;
    }

    /** Waits until the count of arrivals has reached the target, or the linger has passed. */
    synchronized void awaitArrivals(long target) {
        Deadline.after(longest).await(this, () -> {
            if (arrivals < target) {
                soonestAwaited = Math.min(soonestAwaited, target);
            }
            return arrivals >= target;
        });
    }
}
