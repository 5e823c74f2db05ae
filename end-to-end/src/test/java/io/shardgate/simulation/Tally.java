package io.shardgate.simulation;

import java.util.Map;
import java.util.TreeMap;

/** Counts how each kind of operation has fared, to show that the runs are not passed by doing nothing. */
final class Tally {
    private final Map<String, Counts> counts = new TreeMap<>();

    /** @param metCrash how many were under way, or were left unfinished, when a process died */
    record Counts(int succeeded, int failed, int metCrash) {
        Counts plus(Counts other) {
            return new Counts(succeeded + other.succeeded, failed + other.failed, metCrash + other.metCrash);
        }
    }

    void count(String kind, boolean hasSucceeded, boolean metCrash) {
        counts.merge(kind, new Counts(hasSucceeded ? 1 : 0, hasSucceeded ? 0 : 1, metCrash ? 1 : 0), Counts::plus);
    }

    void add(Tally other) {
        other.counts.forEach((kind, more) -> counts.merge(kind, more, Counts::plus));
    }

    Counts of(String kind) {
        return counts.getOrDefault(kind, new Counts(0, 0, 0));
    }

    @Override
    public String toString() {
        String line = "%-20s %10s %10s %12s%n";
        StringBuilder table = new StringBuilder(line.formatted("", "succeeded", "failed", "met a crash"));
        counts.forEach((kind, each) -> table.append(line.formatted(kind, each.succeeded, each.failed, each.metCrash)));
        return table.toString();
    }
}
