package io.shardgate.gateway.delivery.foreground;

import io.shardgate.concurrent.Deadline;

/**
 * Counts the foreground inserts under way. A producer that has its answer tends to send again at once, so a lane that
 * waits a moment for those it has just served needs one commit where it would have needed two.
 */
final class Crowd {
    private long arrivals;
    private int present;
    /** The lowest count of arrivals that a lane waits for. */
    private long awaited = Long.MAX_VALUE;

    /** An insert has handed over all of its pieces. */
    synchronized void arrive() {
        present++;
        if (++arrivals >= awaited) {
            awaited = Long.MAX_VALUE;
            notifyAll();
        }
    }

    synchronized void leave() {
        present--;
    }

    synchronized long arrivals() {
        return arrivals;
    }

    synchronized int present() {
        return present;
    }

    synchronized void awaitArrivals(long count, Deadline deadline) {
        deadline.await(this, () -> {
            if (arrivals < count) {
                awaited = Math.min(awaited, count);
            }
            return arrivals >= count;
        });
    }
}
