package io.shardgate.local.simulation.world;

import io.shardgate.cluster.ClusterClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** One machine's wall clock, which is always a little off and may be set wrong. */
public final class MachineClock implements ClusterClock.WallClock {
    private static final Instant START = Instant.parse("2026-01-01T00:00:00Z");
    private static final List<Integer> ERRORS_IN_DAYS = List.of(-100, -8, 0, 8, 100);

    private final Dice dice;
    private final String owner;
    private final Duration skew;
    private Duration error = Duration.ZERO;

    public MachineClock(Dice dice, String owner) {
        this.dice = dice;
        this.owner = owner;
        skew = dice.upTo(Duration.ofSeconds(2));
    }

    @Override
    public Instant instant() {
        return START.plusNanos(dice.nanos).plus(skew).plus(error);
    }

    public void strike(double probability) {
        if (dice.strikes(Fault.WRONG_CLOCK, probability, owner)) {
            error = Duration.ofDays(dice.oneOf(ERRORS_IN_DAYS));
            dice.note("It is off by " + error.toDays() + " days");
        }
    }
}
