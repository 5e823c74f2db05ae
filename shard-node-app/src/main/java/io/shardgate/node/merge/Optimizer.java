package io.shardgate.node.merge;

import io.shardgate.collapse.CollapseRule;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartOrigin;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.type.Field;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Merges given parts into one, whatever their sizes, in as many passes as the limit on a merge's memory needs. */
final class Optimizer {
    private final TableStore store;
    private final MergeControl control;
    private final PartMerger merger;

    Optimizer(TableStore store, MergeControl control, String role) {
        this.store = store;
        this.control = control;
        merger = new PartMerger(store, role, control);
    }

    /** Merges those of a partition's parts whose commit times begin in the range, and applies the table's TTL to them. */
    void merge(LocalTable original, String partition, CommitTimeRange range) throws IOException {
        // The time stays the same, since rows that keep expiring would otherwise keep this loop going.
        Optional<Instant> startTime = control.expiryTime(original);
        while (true) {
            List<Part> parts = store.stateMachine()
                    .read(state -> state.table(original.id()).parts(partition).stream()
                            .filter(part -> range.contains(part.commitTimes().first()))
                            .toList());
            if (parts.isEmpty()) {
                return;
            }
            Schema schema = store.cluster().schemaAtLeast(store.stateMachine().read(StoreState::schemaVersion));
            LocalTable table = schema.localById(original.id());
            Optional<Instant> expiryTime = startTime.filter(time -> control.wantsExpiry(table));
            Optional<MergeTask> next = EpochRuns.of(table, parts).stream()
                    .map(run -> new MergeTask(schema, table, run, expiryTime))
                    .filter(Optimizer::isNeeded)
                    .findFirst();
            if (next.isEmpty()) {
                return;
            }
            mergeOnePass(next.get());
        }
    }

    /** A part of level 0 may hold equal keys from different inserts. So if the engine collapses rows, it is rewritten. */
    private static boolean isNeeded(MergeTask task) {
        Part first = task.inputs().get(0);
        return task.inputs().size() > 1
                || mayHaveFormerColumns(first, task.table())
                || (task.table().collapse() != CollapseRule.NONE && first.name().level() == 0)
                || task.expiryTime()
                        .filter(now -> TtlBounds.mayBeDue(first, task.table().ttl(), now))
                        .isPresent();
    }

    /** Rewriting such a part is what takes a dropped column's bytes off the disk. */
    private static boolean mayHaveFormerColumns(Part part, LocalTable table) {
        PartOrigin origin = part.attributes().origin();
        return part.schemaVersion() < table.columns().history().revisedAt()
                || (origin != null && origin.columnIds().contains(Field.NO_ID));
    }

    /** Merges each of the parts once. Only the last pass, which sees all rows of each key, applies the TTL. */
    private void mergeOnePass(MergeTask whole) throws IOException {
        List<Part> parts = whole.inputs();
        LocalTable table = whole.table();
        Deadline deadline = Deadline.after(MergeControl.TIMEOUT);
        if (!store.localParts()
                .awaitFetched(parts, store.peers().liveCount() == 0 ? Deadline.after(Duration.ZERO) : deadline)) {
            throw ErrorCode.ALL_REPLICAS_ARE_STALE.exception("This replica lacks some parts of " + table.name());
        }
        if (parts.stream().anyMatch(store.stateMachine().read(state -> Population.heldParts(whole.schema(), state)))) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception("A view is being populated from " + table.name()
                    + ", whose parts cannot be merged until then. Try again");
        }
        for (List<Part> rest = parts; !rest.isEmpty(); ) {
            List<Part> inputs = rest.subList(0, SortedRunPlanner.countFitting(rest, control.maxRuns));
            rest = rest.subList(inputs.size(), rest.size());
            boolean isWhole = inputs.size() == parts.size();
            if (isWhole || inputs.size() > 1) {
                control.claims.claim(inputs, deadline);
                merger.mergeAndRelease(
                        isWhole ? whole : new MergeTask(whole.schema(), table, inputs, Optional.empty()));
            }
        }
    }
}
