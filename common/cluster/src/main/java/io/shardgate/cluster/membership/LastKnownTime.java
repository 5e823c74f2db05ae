package io.shardgate.cluster.membership;

import io.shardgate.concurrent.Deadline;
import io.shardgate.store.Catalog;
import java.nio.ByteBuffer;
import java.time.Duration;

/**
 * Keeps the cluster's time across a restart. A process takes inserts before it can compare its clock. If that had been
 * set back, {@code DEFAULT now()} would date their rows so early that a TTL deletes them.
 */
final class LastKnownTime {
    private static final String SHELF = "clock";
    private static final Duration SAVE_PERIOD = Duration.ofMinutes(10);

    private final Catalog catalog;
    private final ClusterClock clock;
    private Deadline nextSave = Deadline.after(Duration.ZERO);

    LastKnownTime(Catalog catalog, ClusterClock clock) {
        this.catalog = catalog;
        this.clock = clock;
    }

    void restore() {
        catalog.get(SHELF, 0)
                .filter(saved -> saved.length == Long.BYTES)
                .ifPresent(
                        saved -> clock.startNoEarlierThan(ByteBuffer.wrap(saved).getLong()));
    }

    void saveIfDue() {
        if (nextSave.hasPassed() && clock.doubt().isEmpty()) {
            nextSave = Deadline.after(SAVE_PERIOD);
            catalog.put(new Catalog.Item(
                    SHELF,
                    0,
                    ByteBuffer.allocate(Long.BYTES).putLong(clock.millis()).array()));
        }
    }
}
