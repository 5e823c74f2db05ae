package io.shardgate.simulation.model;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What one replica held at one point of its log. It rules out every state that differs from it.
 *
 * @param copies the copies of each row, by its ID
 * @param inView how often the view holds each row, or null if there is no view
 * @param tags the tags of each row's copies, in the tables that have that column
 * @param isAtRest whether the queues had drained, and the expired rows had been given time to go
 */
public record Observation(
        int shard,
        int replica,
        Map<Long, List<Copy>> copies,
        Map<Long, Integer> inView,
        Map<Long, List<Long>> tags,
        boolean isAtRest)
        implements Effect {
    @Override
    public List<RowState> apply(Row row, RowState before, Operation operation) {
        return before.copies().equals(copiesOf(row))
                        && (inView == null || before.inView() == inView.getOrDefault(row.id(), 0))
                ? List.of(before)
                : List.of();
    }

    @Override
    public boolean drains(ModelTable target) {
        return isAtRest;
    }

    @Override
    public boolean touches(Row row) {
        return false;
    }

    List<Copy> copiesOf(Row row) {
        return Copy.sorted(copies.getOrDefault(row.id(), List.of()));
    }

    String describe(Row row) {
        return copiesOf(row) + (inView == null ? "" : " and " + inView.getOrDefault(row.id(), 0) + " in the view");
    }

    Set<Long> ids() {
        Set<Long> ids = new TreeSet<>(copies.keySet());
        ids.addAll(inView == null ? Set.of() : inView.keySet());
        return ids;
    }
}
