package io.shardgate.simulation.model;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The promises that a run's history must keep. Each failure names its invariant. */
public final class Invariants {
    private final History history;
    private final Map<Long, Row> rows;
    private final List<Operation> reads;

    private Invariants(History history) {
        this.history = history;
        rows = history.rows.stream().collect(Collectors.toMap(Row::id, row -> row));
        reads = history.operations.stream()
                .filter(each -> each.effect() instanceof Observation)
                .toList();
    }

    /** Checks a settled history of two shards, in which each replica has been read at the end. */
    public static void check(History history, int replicas, boolean isReplicated) {
        Invariants invariants = new Invariants(history);
        invariants.rowsAreOnTheirShards();
        invariants.rowsAreOnOneShard();
        invariants.valuesStayInTheirColumns();
        if (isReplicated) {
            // The reads of all replicas must fit one order, which is how the replicas are shown to agree.
            invariants.shardsAreLinearizable(read -> true);
        } else {
            // These replicas may differ in what was never acknowledged, and in the statements that failed.
            IntStream.rangeClosed(1, replicas)
                    .forEach(replica -> invariants.shardsAreLinearizable(read -> read.replica() == replica));
        }
    }

    /** A row is only where the weights of one of its tries put it. So nothing is left of a refused one. */
    private void rowsAreOnTheirShards() {
        for (Operation read : reads) {
            Observation seen = (Observation) read.effect();
            for (long id : seen.ids()) {
                if (!rows.containsKey(id) || !rows.get(id).shards().contains(seen.shard())) {
                    throw violation("Placement", read + " found row " + id + ", which is " + rows.get(id));
                }
            }
        }
    }

    /** A retry under other weights does not store a row on a second shard, unless its block ID was cleared. */
    private void rowsAreOnOneShard() {
        Map<Long, Integer> shards = new HashMap<>();
        for (Operation operation : history.operations) {
            if (operation.effect() instanceof Effect.Truncate) {
                shards.clear();
            } else if (operation.effect() instanceof Observation seen) {
                for (long id : seen.ids()) {
                    if (shards.computeIfAbsent(id, first -> seen.shard()) != seen.shard()
                            // A copy in the other table outlasts a TRUNCATE.
                            && !history.mayBeStoredTwice(rows.get(id), history.mayHaveBeenCopied(rows.get(id)))) {
                        throw violation("One shard", "both shards have had " + rows.get(id));
                    }
                }
            }
        }
    }

    /** A row has the tag that it was sent with if the column was there by then, and otherwise the default. */
    private void valuesStayInTheirColumns() {
        for (Operation read : reads) {
            History.TagColumn column = history.tagColumns.stream()
                    .filter(each -> each.addedFrom() <= read.time().end())
                    .reduce((earlier, later) -> later)
                    .orElseThrow();
            ((Observation) read.effect()).tags().forEach((id, tags) -> {
                Row row = rows.get(id);
                boolean mayBeKept = row.hasTry(each -> each.time().end() >= column.addedFrom());
                boolean mayBeDefault = row.hasTry(each -> each.schemaVersion() < column.completeAtVersion()
                        || each.time().end() >= column.droppedFrom());
                if (!tags.stream().allMatch(tag -> tag == 0 ? mayBeDefault : mayBeKept && tag == row.tag())) {
                    throw violation("Columns", read + " found the tags " + tags + " of " + row + " in " + column);
                }
            });
        }
    }

    /**
     * Each shard has an order of the operations that explains its reads. In it, each acknowledged row is stored once,
     * a statement that returned covers the rows that were acknowledged before it began and none that were sent after it
     * ended, any other statement covers them all or none, and what was deleted stays deleted.
     */
    private void shardsAreLinearizable(Predicate<Observation> isIncluded) {
        Linearizer first = linearizerOf(1, isIncluded);
        Linearizer second = linearizerOf(2, isIncluded);
        Set<Long> lost = new TreeSet<>();
        boolean isExplained = first.findsOrder(missedAtFirst -> second.findsOrder(missedAtSecond -> {
            lost.clear();
            missedAtFirst.stream().filter(missedAtSecond::contains).forEach(lost::add);
            return lost.isEmpty();
        }));
        if (!isExplained) {
            throw lost.isEmpty()
                    ? violation("Linearizability", (first.findsOrder(any -> true) ? second : first).furthestDeadEnd())
                    : violation(
                            "Durability",
                            "no shard has had " + lost.stream().map(rows::get).toList());
        }
    }

    private Linearizer linearizerOf(int shard, Predicate<Observation> isIncluded) {
        return new Linearizer(
                history.rows.stream()
                        .filter(row -> row.shards().contains(shard))
                        .toList(),
                history.operations.stream()
                        .filter(each -> !(each.effect() instanceof Observation seen)
                                || (seen.shard() == shard && isIncluded.test(seen)))
                        .toList());
    }

    private static AssertionError violation(String invariant, String finding) {
        return new AssertionError(invariant + ": " + finding);
    }
}
