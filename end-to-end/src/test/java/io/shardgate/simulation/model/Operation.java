package io.shardgate.simulation.model;

/**
 * A statement or a read. One that has returned took effect once, at some point of its time. Any other took effect once
 * or not at all, and its time lasts until the cluster has next come to rest.
 */
public record Operation(String text, Effect effect, Interval time, boolean hasReturned) {
    /** A read's rows would make the usual hash slow. */
    @Override
    public int hashCode() {
        return time.hashCode();
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }

    @Override
    public String toString() {
        return text + " (" + time + (hasReturned ? ")" : ", outcome unknown)");
    }
}
