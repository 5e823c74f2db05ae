package io.shardgate.simulation.model;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * What may have become of one row on one shard.
 *
 * @param inView how often the view has copied the row. No statement but {@code TRUNCATE} changes the view.
 * @param arrived the tries that have reached the shard, as bits. Each stores the row or is dropped as a duplicate, once.
 * @param storedBy when the try or the statement that last stored a copy was acknowledged, or never
 * @param knownTo the tables that have the row's block ID
 * @param wasCleared whether a partition of the row's insert has been cleared in either table since the row was last stored
 * @param expiring the tables that have a TTL
 * @param truncatedAt a try under an older version of the schema may have been truncated away
 * @param wasMissed whether a try was acknowledged before this shard had stored the row, so that another must have
 */
record RowState(
        List<Copy> copies,
        int inView,
        long arrived,
        long storedBy,
        Set<ModelTable> knownTo,
        boolean wasCleared,
        Set<ModelTable> expiring,
        long truncatedAt,
        boolean wasMissed) {
    static final RowState UNSENT = new RowState(List.of(), 0, 0, 0, Set.of(), false, Set.of(), 0, false);

    RowState {
        copies = Copy.sorted(copies);
    }

    boolean hasArrived(int number) {
        return (arrived & 1L << number) != 0;
    }

    /**
     * Each choice of copies that may have come after the operation had chosen its rows. An operation that its statement
     * left running shows only when it is done, so a read can see such copies before it.
     */
    List<List<Copy>> copiesThatMayPostdate(Operation operation, Predicate<Copy> isTouched) {
        if (operation.hasReturned() || storedBy <= operation.time().begin()) {
            return List.of();
        }
        List<Copy> touched = copies.stream().filter(isTouched).toList();
        return Sets.powerSet(ContiguousSet.closedOpen(0, touched.size())).stream()
                .filter(chosen -> !chosen.isEmpty())
                .map(chosen -> chosen.stream().map(touched::get).toList())
                .distinct()
                .toList();
    }

    /** Notes that a statement on a partition has given a table a copy of the row. */
    RowState placedBy(Operation operation) {
        long latest = Math.max(storedBy, operation.time().end());
        return new RowState(copies, inView, arrived, latest, knownTo, wasCleared, expiring, truncatedAt, wasMissed);
    }

    /** The states that the row may have once this try has reached the shard. */
    List<RowState> afterArrival(Row row, int number, boolean mayBeElsewhere) {
        Row.Try sent = row.tries().get(number);
        RowState dropped = new RowState(
                copies,
                inView,
                arrived | 1L << number,
                storedBy,
                knownTo,
                wasCleared,
                expiring,
                truncatedAt,
                wasMissed);
        List<RowState> states = new ArrayList<>();
        boolean mayBeDropped = sent.schemaVersion() < truncatedAt;
        for (ModelTable table : sent.tables()) {
            // A token is also recognised across an exchange. That is not promised after a clear or new weights.
            boolean isKnownNextDoor = row.hasToken() && knownTo.contains(table.other());
            boolean mayBeReload = wasCleared || truncatedAt > 0;
            mayBeDropped |= knownTo.contains(table) || isKnownNextDoor;
            if (!knownTo.contains(table)
                    && !(isKnownNextDoor && !mayBeReload && !row.hasTry(each -> each.epoch() != sent.epoch()))) {
                states.add(dropped.storedIn(table, row, sent, 1));
                // The view may know the row by a block ID of its own.
                if (inView > 0 || sent.schemaVersion() < truncatedAt) {
                    states.add(dropped.storedIn(table, row, sent, 0));
                }
            }
        }
        // A try that was not acknowledged need never arrive, so it adds nothing to let it be dropped.
        if (sent.isAcknowledgedBy(Long.MAX_VALUE) && (mayBeDropped || mayBeElsewhere)) {
            states.add(mayBeDropped || inView > 0 ? dropped : dropped.missed());
        }
        return states;
    }

    RowState withCopies(List<Copy> others) {
        return new RowState(others, inView, arrived, storedBy, knownTo, wasCleared, expiring, truncatedAt, wasMissed);
    }

    RowState plus(List<Copy> more) {
        return withCopies(Stream.concat(copies.stream(), more.stream()).toList());
    }

    RowState minus(List<Copy> gone) {
        List<Copy> rest = new ArrayList<>(copies);
        gone.forEach(rest::remove);
        return withCopies(rest);
    }

    RowState without(Predicate<Copy> isGone) {
        return withCopies(copies.stream().filter(isGone.negate()).toList());
    }

    /** Replaces each copy that meets the condition. */
    RowState replacing(Predicate<Copy> condition, Function<Copy, Stream<Copy>> replacement) {
        return withCopies(copies.stream()
                .flatMap(copy -> condition.test(copy) ? replacement.apply(copy) : Stream.of(copy))
                .toList());
    }

    RowState withTtl(ModelTable table, boolean hasTtl) {
        return new RowState(
                copies,
                inView,
                arrived,
                storedBy,
                knownTo,
                wasCleared,
                with(expiring, table, hasTtl),
                truncatedAt,
                wasMissed);
    }

    /** Clears the row's block ID in a table, so that a later try stores the row there again. */
    RowState forgottenBy(ModelTable table) {
        return new RowState(
                copies, inView, arrived, storedBy, with(knownTo, table, false), true, expiring, truncatedAt, wasMissed);
    }

    /** Notes that the block IDs of other rows of this one's insert have been cleared. */
    RowState partlyForgotten() {
        return new RowState(copies, inView, arrived, storedBy, knownTo, true, expiring, truncatedAt, wasMissed);
    }

    RowState truncated(ModelTable table, long schemaVersion) {
        List<Copy> kept = without(copy -> copy.isActiveIn(table)).copies;
        return new RowState(
                kept, 0, arrived, storedBy, with(knownTo, table, false), wasCleared, expiring, schemaVersion, false);
    }

    private RowState storedIn(ModelTable table, Row row, Row.Try sent, int intoView) {
        long acknowledged = sent.isAcknowledgedBy(Long.MAX_VALUE) ? sent.time().end() : Long.MAX_VALUE;
        List<Copy> more = new ArrayList<>(copies);
        more.add(new Copy(table, false, row.amount()));
        return new RowState(
                more,
                inView + intoView,
                arrived,
                acknowledged,
                with(knownTo, table, true),
                false,
                expiring,
                truncatedAt,
                wasMissed);
    }

    private RowState missed() {
        return new RowState(copies, inView, arrived, storedBy, knownTo, wasCleared, expiring, truncatedAt, true);
    }

    private static Set<ModelTable> with(Set<ModelTable> tables, ModelTable table, boolean isMember) {
        boolean hasOther = tables.contains(table.other());
        if (isMember) {
            return hasOther ? Set.of(table, table.other()) : Set.of(table);
        }
        return hasOther ? Set.of(table.other()) : Set.of();
    }

    @Override
    public String toString() {
        return copies + " and " + inView + " in the view";
    }
}
