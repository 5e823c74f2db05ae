package io.shardgate.testkit.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/**
 * Draws every random choice of a run from one seed, decides when a fault happens, and keeps the run's trace. No fault
 * happens before {@link #startFaults()}.
 */
public final class FaultInjector {
    private final Random random;
    private final Set<Fault> possible = EnumSet.noneOf(Fault.class);
    private final List<String> trace = new ArrayList<>();
    private final Set<Fault> injected = EnumSet.noneOf(Fault.class);
    private boolean areFaultsOn;
    long nanos;

    public FaultInjector(long seed) {
        // Close seeds give java.util.Random nearly the same first numbers, so the seed is mixed first.
        random = new Random(new SplittableRandom(seed).nextLong());
        Arrays.stream(Fault.values()).filter(fault -> chance(0.6)).forEach(possible::add);
    }

    public Random random() {
        return random;
    }

    /** The nanoseconds since the run began. */
    public long now() {
        return nanos;
    }

    public boolean chance(double probability) {
        return random.nextDouble() < probability;
    }

    public <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    public Duration upTo(Duration most) {
        return Duration.ofNanos((long) (random.nextDouble() * most.toNanos()));
    }

    public void startFaults() {
        areFaultsOn = true;
    }

    public void endFaults() {
        areFaultsOn = false;
    }

    public boolean injects(Fault fault, double probability, Object victim) {
        boolean happens = areFaultsOn && possible.contains(fault) && chance(probability);
        if (happens) {
            injected.add(fault);
            record(fault + " at " + victim);
        }
        return happens;
    }

    public Set<Fault> injected() {
        return injected;
    }

    public void record(String event) {
        trace.add(nanos / 1_000_000 + " ms: " + event);
    }

    public List<String> trace() {
        return trace;
    }
}
