package io.shardgate.http.connector;

import java.util.function.IntSupplier;

/** Counts the connections that may keep a thread between their requests. */
final class Seats {
    private final IntSupplier limit;
    private int taken;

    Seats(IntSupplier limit) {
        this.limit = limit;
    }

    synchronized boolean tryTake() {
        boolean isFree = taken < limit.getAsInt();
        taken += isFree ? 1 : 0;
        return isFree;
    }

    synchronized void leave() {
        taken--;
    }
}
