package io.shardgate.testkit.runtime;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;

/** All of a run's chance, from its seed, and the record of what happened. */
public final class FaultInjector {
    private final Random random;
    private final Set<Fault> possible = EnumSet.noneOf(Fault.class);
    private final List<String> trace = new ArrayList<>();
    private final Set<Fault> injected = EnumSet.noneOf(Fault.class);
    private boolean areFaultsOn;
    long nanos;

    public FaultInjector(long seed) {
        // The first numbers of java.util.Random are alike for seeds that are.
        random = new Random(new SplittableRandom(seed).nextLong());
        Arrays.stream(Fault.values()).filter(fault -> chance(0.6)).forEach(possible::add);
    }

    public Random random() {
        return random;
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
        boolean strikes = areFaultsOn && possible.contains(fault) && chance(probability);
        if (strikes) {
            injected.add(fault);
            record(fault + " strikes " + victim);
        }
        return strikes;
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
