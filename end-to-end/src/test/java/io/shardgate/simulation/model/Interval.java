package io.shardgate.simulation.model;

/** The time from a request to its answer, in nanoseconds of the run. */
public record Interval(long begin, long end) {
    boolean precedes(Interval other) {
        return end <= other.begin;
    }

    @Override
    public String toString() {
        return begin / 1_000_000 + ".." + end / 1_000_000 + " ms";
    }
}
