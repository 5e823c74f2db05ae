package io.shardgate.simulation.model;

import java.util.Comparator;
import java.util.List;

/** One stored copy of a row. A row has several after {@code ATTACH PARTITION FROM}. */
public record Copy(ModelTable table, boolean isDetached, long amount) {
    private static final Comparator<Copy> ORDER =
            Comparator.comparing(Copy::table).thenComparing(Copy::isDetached).thenComparingLong(Copy::amount);

    static List<Copy> sorted(List<Copy> copies) {
        return copies.size() < 2 ? copies : copies.stream().sorted(ORDER).toList();
    }

    boolean isActiveIn(ModelTable wanted) {
        return table == wanted && !isDetached;
    }

    Copy in(ModelTable other) {
        return new Copy(other, false, amount);
    }

    Copy detached() {
        return new Copy(table, true, amount);
    }

    @Override
    public String toString() {
        return amount + " in " + table + (isDetached ? " (detached)" : "");
    }
}
