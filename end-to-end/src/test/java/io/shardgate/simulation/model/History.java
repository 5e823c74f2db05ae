package io.shardgate.simulation.model;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** All that a run's clients have asked for, been told and seen. */
public final class History {
    final List<Row> rows = new ArrayList<>();
    final List<Operation> operations = new ArrayList<>();
    final List<TagColumn> tagColumns = new ArrayList<>(List.of(new TagColumn(0, 0, Long.MAX_VALUE)));

    /**
     * One life of the column {@code tag}, which is dropped and added again.
     *
     * @param addedFrom when the first table got it
     * @param completeAtVersion the version of the schema in which all tables had it
     * @param droppedFrom when the first table lost it
     */
    record TagColumn(long addedFrom, long completeAtVersion, long droppedFrom) {}

    public void add(Row row) {
        rows.add(row);
    }

    public void add(Operation operation) {
        operations.add(operation);
    }

    public void addRead(Observation seen, Interval time) {
        add(new Operation("The read at s" + seen.shard() + "r" + seen.replica(), seen, time, true));
    }

    /** Records that nothing is under way any more. A statement that has not taken effect by now never will. */
    public void settle(long now) {
        operations.replaceAll(each -> each.time().end() <= now
                ? each
                : new Operation(
                        each.text(), each.effect(), new Interval(each.time().begin(), now), false));
    }

    public void beginAddingTag(long now) {
        tagColumns.add(new TagColumn(now, Long.MAX_VALUE, Long.MAX_VALUE));
    }

    public void endAddingTag(long schemaVersion) {
        tagColumns.add(new TagColumn(removeLastTag().addedFrom(), schemaVersion, Long.MAX_VALUE));
    }

    public void beginDroppingTag(long now) {
        TagColumn last = removeLastTag();
        tagColumns.add(new TagColumn(last.addedFrom(), last.completeAtVersion(), now));
    }

    /** The IDs of the rows that have expired by this time. */
    public Set<Long> expiredBy(long now) {
        return rows.stream().filter(row -> row.expiry() < now).map(Row::id).collect(Collectors.toSet());
    }

    /** The IDs of the rows that no TTL can have touched, and no statement that ended after this time. */
    public Set<Long> untouchedSince(long time, long now) {
        return rows.stream()
                .filter(row -> row.expiry() - Linearizer.CLOCK_SKEW > now)
                .filter(row -> operations.stream()
                        .noneMatch(each ->
                                each.time().end() > time && each.effect().touches(row)))
                .map(Row::id)
                .collect(Collectors.toSet());
    }

    /** The rows that a DELETE has covered, and that nothing can have brought into its table since. */
    public List<Row> erasedBy(Operation delete) {
        ModelTable table = ((Effect.Delete) delete.effect()).table();
        List<Operation> later = operations.stream()
                .filter(each -> !each.time().precedes(delete.time()))
                .toList();
        return rows.stream()
                .filter(row -> delete.effect().touches(row)
                        && row.hasTry(
                                each -> each.isAcknowledgedBy(delete.time().begin()))
                        && !mayBeStoredTwice(row, true))
                .filter(row -> later.stream()
                        .noneMatch(
                                each -> each.effect() instanceof Effect.OnPartition move && move.mayBring(row, table)))
                .toList();
    }

    boolean mayHaveBeenCopied(Row row) {
        return operations.stream()
                .anyMatch(each -> each.effect() instanceof Effect.OnPartition copy && copy.touches(row));
    }

    /** Whether something cleared the row's block ID between two of its tries. */
    boolean mayBeStoredTwice(Row row, boolean byTruncate) {
        List<Interval> tries = row.tries().stream()
                .filter(Row.Try::mayStore)
                .map(Row.Try::time)
                .toList();
        return tries.size() > 1
                && operations.stream()
                        .filter(each -> each.effect().clearsBlockId(row)
                                || (byTruncate && each.effect() instanceof Effect.Truncate))
                        .anyMatch(each ->
                                tries.stream().anyMatch(time -> !each.time().precedes(time)));
    }

    private TagColumn removeLastTag() {
        return tagColumns.remove(tagColumns.size() - 1);
    }
}
