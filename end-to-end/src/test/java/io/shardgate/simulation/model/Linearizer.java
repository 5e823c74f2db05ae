package io.shardgate.simulation.model;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Searches for an order of one shard's operations that respects their times and explains all that was read there.
 *
 * <p>An operation is one step for all rows, which makes it atomic. Between two steps each row may be stored or expire
 * on its own, so the search keeps a set of possible states for each. It turns back when one of those sets is empty.
 */
final class Linearizer {
    /** The clocks that are right run ahead of the run's time by up to this. */
    static final long CLOCK_SKEW = Duration.ofSeconds(2).toNanos();

    private final List<Row> rows;
    private final List<Operation> operations;
    private final Set<Long> mayBeElsewhere = new HashSet<>();
    private final List<DeadEnd> furthestDeadEnds = new ArrayList<>();

    private record Position(List<Operation> left, List<Set<RowState>> states) {}

    private record DeadEnd(Position position, Operation operation, long horizon) {
        long returnedLeft() {
            return position.left().stream().filter(Operation::hasReturned).count();
        }
    }

    /** @param operations in the order in which they began */
    Linearizer(List<Row> rows, List<Operation> operations) {
        this.rows = rows;
        this.operations = operations;
        rows.stream().filter(row -> row.shards().size() > 1).map(Row::id).forEach(mayBeElsewhere::add);
    }

    /** Whether some order passes the test, which is given the IDs of the acknowledged rows that it leaves to other shards. */
    boolean findsOrder(Predicate<Set<Long>> test) {
        return search(
                new Position(operations, Collections.nCopies(rows.size(), Set.of(RowState.UNSENT))),
                new HashSet<>(),
                test);
    }

    /** Describes where the longest order failed that fits the most rows, which is usually where the fault shows. */
    String furthestDeadEnd() {
        return furthestDeadEnds.stream()
                .map(this::misfitsAt)
                .min(Comparator.comparingInt(List::size))
                .map(misfits -> String.join("\n", misfits.subList(0, Math.min(misfits.size(), 3))))
                .orElseThrow();
    }

    private boolean search(Position position, Set<Position> failed, Predicate<Set<Long>> test) {
        if (position.left().isEmpty()) {
            return test.test(missedRows(position.states()));
        }
        if (!failed.isEmpty() && failed.contains(position)) {
            return false;
        }
        // Whatever comes next happens before any of the operations that are left has ended.
        long horizon = position.left().stream()
                .mapToLong(operation -> operation.time().end())
                .min()
                .orElseThrow();
        for (Operation next : position.left()) {
            boolean isDue = next.time().end() == horizon;
            if (next.time().begin() < horizon || isDue) {
                List<Operation> left = position.left().stream()
                        .filter(each -> !each.equals(next))
                        .toList();
                List<Set<RowState>> after = step(position, next, horizon);
                if ((after != null && search(new Position(left, after), failed, test))
                        || (isDue
                                && !next.hasReturned()
                                && search(new Position(left, position.states()), failed, test))) {
                    return true;
                }
            }
        }
        failed.add(position);
        return false;
    }

    /** Returns each row's states after the operation, or null if some row has none. It also returns null for an operation that need not happen and would change nothing here, which keeps the search small. */
    private List<Set<RowState>> step(Position position, Operation operation, long horizon) {
        List<Set<RowState>> after = new ArrayList<>();
        boolean changesSomething = operation.hasReturned();
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            List<RowState> before =
                    statesBefore(operation, row, position.states().get(i), horizon);
            List<RowState> states = new ArrayList<>();
            before.forEach(state -> states.addAll(operation.effect().apply(row, state, operation)));
            changesSomething = changesSomething || !states.equals(before);
            if (states.isEmpty()) {
                noteDeadEnd(position, operation, horizon);
                return null;
            }
            after.add(states.size() == 1 ? Set.of(states.get(0)) : new HashSet<>(states));
        }
        return changesSomething ? after : null;
    }

    /** Lets the row's tries arrive and its copies expire, and keeps the states that have what the operation must see. */
    private List<RowState> statesBefore(Operation operation, Row row, Set<RowState> earlier, long horizon) {
        List<RowState> states = new ArrayList<>(earlier);
        Set<RowState> seen = new HashSet<>(earlier);
        for (int i = 0; i < states.size(); i++) {
            for (RowState next : successors(states.get(i), row, horizon)) {
                if (seen.add(next)) {
                    states.add(next);
                }
            }
        }
        for (int i = 0; i < row.tries().size(); i++) {
            int number = i;
            if (row.isDue(number, operation)) {
                states.removeIf(state -> !state.hasArrived(number));
            }
        }
        return states;
    }

    private List<RowState> successors(RowState state, Row row, long horizon) {
        List<RowState> next = new ArrayList<>();
        for (int number = 0; number < row.tries().size(); number++) {
            Row.Try sent = row.tries().get(number);
            if (sent.mayStore() && sent.time().begin() < horizon && !state.hasArrived(number)) {
                next.addAll(state.afterArrival(row, number, mayBeElsewhere.contains(row.id())));
            }
        }
        for (Copy copy : row.expiry() - CLOCK_SKEW < horizon ? state.copies() : List.<Copy>of()) {
            if (state.expiring().contains(copy.table())) {
                next.add(state.minus(List.of(copy)));
            }
        }
        return next;
    }

    private Set<Long> missedRows(List<Set<RowState>> states) {
        Set<Long> missed = new TreeSet<>();
        for (int i = 0; i < rows.size(); i++) {
            if (states.get(i).stream().allMatch(RowState::wasMissed)) {
                missed.add(rows.get(i).id());
            }
        }
        return missed;
    }

    private void noteDeadEnd(Position position, Operation operation, long horizon) {
        DeadEnd end = new DeadEnd(position, operation, horizon);
        if (operation.hasReturned()) {
            furthestDeadEnds.removeIf(other -> other.returnedLeft() > end.returnedLeft());
            if (furthestDeadEnds.isEmpty() || furthestDeadEnds.get(0).returnedLeft() == end.returnedLeft()) {
                furthestDeadEnds.add(end);
            }
        }
    }

    private List<String> misfitsAt(DeadEnd end) {
        Operation operation = end.operation();
        List<String> misfits = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            Row row = rows.get(i);
            List<RowState> allowed =
                    statesBefore(operation, row, end.position().states().get(i), end.horizon());
            if (allowed.stream()
                    .allMatch(state ->
                            operation.effect().apply(row, state, operation).isEmpty())) {
                misfits.add("%s does not fit row %d%s. The model allows %s. The row's tries were %s"
                        .formatted(
                                operation,
                                row.id(),
                                operation.effect() instanceof Observation seen
                                        ? ", which is " + seen.describe(row)
                                        : "",
                                allowed.stream()
                                        .map(RowState::toString)
                                        .distinct()
                                        .sorted()
                                        .toList(),
                                row.tries()));
            }
        }
        return misfits;
    }
}
