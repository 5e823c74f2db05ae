package io.shardgate.gateway.batching;

import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/**
 * A fixed wait before a journal fsync or a foreground batch, in which concurrent inserts join the same group commit. It
 * is Kafka's {@code linger.ms}, except that a lone producer does not wait: the wait is skipped if at most one insert has
 * joined this group and at most one was in the last.
 */
public final class Linger {
    private final Duration duration;
    private final int fullGroup;
    private int joined;
    private boolean wasLastGroupShared;

    /** @param fullGroup the number of inserts that ends the wait early, as Kafka's {@code batch.size} does */
    public Linger(Duration duration, int fullGroup) {
        this.duration = duration;
        this.fullGroup = fullGroup;
    }

    /** Counts an insert into the next group. */
    public synchronized void join() {
        if (++joined == fullGroup) {
            notifyAll();
        }
    }

    /** Waits for more inserts to join. */
    public synchronized void await() {
        if (joined > 1 || wasLastGroupShared) {
            Deadline.after(duration).await(this, () -> joined >= fullGroup);
        }
    }

    /** Closes the group, so that later inserts join the next. */
    public synchronized void closeGroup() {
        wasLastGroupShared = joined > 1;
        joined = 0;
    }
}
