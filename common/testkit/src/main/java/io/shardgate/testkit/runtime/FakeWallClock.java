package io.shardgate.testkit.runtime;

import io.shardgate.cluster.membership.ClusterClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** One machine's wall clock, which is always a little off and may be set wrong. */
public final class FakeWallClock implements ClusterClock.WallClock {
    public static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<Integer> ERRORS_IN_DAYS = List.of(-100, -8, 0, 8, 100);

    private final FaultInjector faults;
    private final String owner;
    private final Duration skew;
    private Duration error = Duration.ZERO;

    public FakeWallClock(FaultInjector faults, String owner) {
        this.faults = faults;
        this.owner = owner;
        skew = faults.upTo(Duration.ofSeconds(2));
    }

    @Override
    public Instant instant() {
        return START.plusNanos(faults.nanos).plus(skew).plus(error);
    }

    public void injectFault(double probability) {
        if (faults.injects(Fault.WRONG_CLOCK, probability, owner)) {
            error = Duration.ofDays(faults.oneOf(ERRORS_IN_DAYS));
            faults.record("It is off by " + error.toDays() + " days");
        }
    }

    public void setError(Duration ahead) {
        error = ahead;
    }
}
