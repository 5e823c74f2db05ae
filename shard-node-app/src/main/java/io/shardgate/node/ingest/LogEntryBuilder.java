package io.shardgate.node.ingest;

import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.node.dedup.TableDeduplicator;
import io.shardgate.node.state.CommitTimeRange;
import io.shardgate.node.state.MutationChange;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StateChange;
import io.shardgate.node.state.StoreState;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.schema.LocalTable;
import io.shardgate.settings.TableSettings;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/**
 * Collects the changes of one log entry as pieces are added to it. A savepoint lets the planner take back the rows and
 * block IDs of a piece that fails later, for example in a view.
 */
final class LogEntryBuilder {
    /** Upper estimates of what a block ID and a part take in an entry, without the partition's ID. */
    private static final int ID_BYTES = 32;

    private static final int PART_BYTES = 100;

    private final StoreState state;
    private final long expiryTime;
    private final BlockIdIndex ids;
    private final long schemaVersion;
    private final Map<UUID, AppliedSequences> appliedBySource = new LinkedHashMap<>();
    private final Map<UUID, TableDeduplicator> deduplicators = new LinkedHashMap<>();
    private final Map<TablePartition, List<PartitionRows>> rowsByPartition = new LinkedHashMap<>();
    private final Map<UUID, StateChange.CountDuplicates> duplicates = new LinkedHashMap<>();
    private final Map<UUID, MutationChange.RaiseQuorum> raisedQuorums = new LinkedHashMap<>();
    private final Deque<Runnable> undo = new ArrayDeque<>();
    private int estimatedBytes;
    private int quorumOfPiece = 1;

    private record TablePartition(UUID table, String partition) {}

    LogEntryBuilder(StoreState state, BlockIdIndex ids, long schemaVersion, long expiryTime) {
        this.ids = ids;
        this.schemaVersion = schemaVersion;
        this.state = state;
        this.expiryTime = expiryTime;
    }

    /** Returns an upper estimate of the entry's encoded size. */
    int estimatedBytes() {
        return estimatedBytes;
    }

    int savepoint() {
        return undo.size();
    }

    void rollBackTo(int savepoint) {
        while (undo.size() > savepoint) {
            undo.pop().run();
        }
    }

    AppliedSequences appliedSequences(UUID source) {
        return appliedBySource.getOrDefault(source, state.appliedSequences(source));
    }

    void setAppliedSequences(UUID source, AppliedSequences applied) {
        if (appliedBySource.put(source, applied) == null) {
            estimatedBytes += ID_BYTES + 2 * Long.BYTES * applied.ranges();
        }
    }

    /** Looks a block ID up in the table's dedup windows, and records it in the entry if it is new. */
    DedupResult findOrRecord(LocalTable table, DedupLookup lookup) {
        TableDeduplicator deduplicator = deduplicatorOf(table);
        if (!deduplicator.appliesTo(lookup)) {
            return DedupResult.NEW;
        }
        DedupResult result = deduplicator.find(lookup);
        if (result == DedupResult.NEW) {
            undo.push(deduplicator.record(lookup));
            estimatedBytes += ID_BYTES + lookup.id().partition().length();
        }
        return result;
    }

    /** Looks a token's block ID up, and records nothing. */
    Optional<Long> timeOfOtherTry(LocalTable table, DedupLookup lookup) {
        return deduplicatorOf(table).timeOfOtherTry(lookup);
    }

    boolean wasClearedAfter(LocalTable table, DedupLookup lookup, long time) {
        return state.table(table.id()).clears().hasAfter(lookup.id().partition(), time);
    }

    private TableDeduplicator deduplicatorOf(LocalTable table) {
        return deduplicators.computeIfAbsent(
                table.id(), id -> new TableDeduplicator(table, state, ids, schemaVersion, expiryTime));
    }

    /** Sets the quorum of the rows that are added next, which holds for their views' rows too. */
    void beginPiece(int quorum) {
        quorumOfPiece = quorum;
    }

    /** Adds rows to the new part of their partition. Throws if the partition already has too many parts. */
    void addRows(LocalTable table, PartitionRows partitionRows) {
        int parts = state.table(table.id()).parts(partitionRows.partition()).size();
        if (parts >= table.settings().get(TableSettings.PARTS_TO_THROW)) {
            throw ErrorCode.TOO_MANY_PARTS.exception(
                    "Partition " + partitionRows.partition() + " of " + table.name() + " has " + parts
                            + " parts, which is the limit (parts_to_throw_insert). Merges are not keeping up; try again later");
        }
        List<PartitionRows> inputs = rowsByPartition.computeIfAbsent(
                new TablePartition(table.id(), partitionRows.partition()), partition -> new ArrayList<>());
        estimatedBytes +=
                inputs.isEmpty() ? PART_BYTES + partitionRows.partition().length() : 0;
        inputs.add(partitionRows);
        undo.push(() -> inputs.remove(inputs.size() - 1));
        if (quorumOfPiece > 1 && state.isFormat2()) {
            raiseQuorum(table.id());
        }
    }

    private void raiseQuorum(UUID table) {
        MutationChange.RaiseQuorum before = raisedQuorums.get(table);
        if (quorumOfPiece > (before == null ? state.table(table).mutations().quorum() : before.copies())) {
            raisedQuorums.put(table, new MutationChange.RaiseQuorum(table, quorumOfPiece));
            estimatedBytes += ID_BYTES;
            undo.push(() -> raisedQuorums.compute(table, (id, after) -> before));
        }
    }

    void countDuplicate(LocalTable table, long rows, int conflicts) {
        long counted = state.isFormat2() ? rows : 0;
        StateChange.CountDuplicates before = duplicates.get(table.id());
        duplicates.put(
                table.id(),
                before == null
                        ? new StateChange.CountDuplicates(table.id(), 1, conflicts, counted)
                        : new StateChange.CountDuplicates(
                                table.id(),
                                before.duplicates() + 1,
                                before.conflicts() + conflicts,
                                before.rows() + counted));
        undo.push(() -> duplicates.compute(table.id(), (id, after) -> before));
    }

    List<PlannedPart> plannedParts() {
        return rowsByPartition.entrySet().stream()
                .filter(partition -> !partition.getValue().isEmpty())
                .map(partition -> new PlannedPart(
                        partition.getKey().table(), partition.getKey().partition(), partition.getValue()))
                .toList();
    }

    List<StateChange> changes(long time, int epoch, Function<PlannedPart, Part> written) {
        List<StateChange> changes = new ArrayList<>(duplicates.values());
        changes.addAll(raisedQuorums.values());
        appliedBySource.forEach((source, applied) -> changes.add(new StateChange.SetAppliedSequences(source, applied)));
        deduplicators.values().forEach(table -> changes.addAll(table.changes()));
        for (PlannedPart planned : plannedParts()) {
            // Epochs never fall within a partition, since parts that alternated between two could not be merged.
            List<Part> earlier = state.table(planned.table()).parts(planned.partition());
            int latest =
                    earlier.isEmpty() ? epoch : earlier.get(earlier.size() - 1).epoch();
            changes.add(new StateChange.AddPart(written.apply(planned)
                    .withCommitTimes(CommitTimeRange.at(time))
                    .withEpoch(Math.max(epoch, latest))));
        }
        return changes;
    }
}
