package io.shardgate.node.ingest;

import io.shardgate.auth.ViewFailures;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.MaterializedView;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Adds {@link TableWrite}s to a log entry. It drops the partitions whose block IDs the table has seen, and follows the
 * remaining rows through the table's views. If it throws, the caller must roll the entry back to a savepoint.
 */
final class TableWritePlanner {
    private final LogEntryBuilder entryBuilder;
    private final TableWritePreparer preparer;
    private final WriteFailures writeFailures;
    private final List<ShardgateException> ignoredFailures = new ArrayList<>();

    TableWritePlanner(LogEntryBuilder entryBuilder, TableWritePreparer preparer, WriteFailures writeFailures) {
        this.entryBuilder = entryBuilder;
        this.preparer = preparer;
        this.writeFailures = writeFailures;
    }

    /** Returns the errors of views that their inserts asked to ignore. */
    List<ShardgateException> ignoredFailures() {
        return ignoredFailures;
    }

    /**
     * Adds the write after checking its idempotency key. A key that was used for other rows refuses the whole piece.
     */
    PieceOutcome.Applied add(TableWrite write, PendingPiece pending) {
        if (pending.otherTries().stream().anyMatch(other -> isStored(other, write))) {
            entryBuilder.countDuplicate(write.table(), write.piece().rows().rows(), 0);
            return new PieceOutcome.Applied(0, write.piece().rows().rows(), false);
        }
        DedupLookup key = DedupLookup.ofKey(write.piece().identity()).orElse(null);
        int savepoint = entryBuilder.savepoint();
        boolean isReused = key != null
                && (pending.storedElsewhere.isConflict()
                        || entryBuilder.findOrRecord(write.table(), key) == DedupResult.CONFLICT);
        PieceOutcome.Applied outcome = isReused ? null : addWrite(write, pending);
        if (outcome != null && !(key != null && outcome.conflict())) {
            return outcome;
        }
        if (pending.rows + pending.storedElsewhere.rows() > 0) {
            throw BlockIdentity.IdempotencyKey.reused();
        }
        // The piece has no rows and only carries the key. Refusing it would make the gateway park an empty piece.
        entryBuilder.rollBackTo(savepoint);
        return new PieceOutcome.Applied(0, 0, false);
    }

    /**
     * Whether another table has the piece from a try before or after their names were swapped. If a partition has been
     * dropped from the piece's own table since that try, the same token is a reload, whatever the other table holds.
     */
    private boolean isStored(TableWrite other, TableWrite own) {
        for (PartitionRows rows : other.partitions()) {
            if (Optional.ofNullable(rows.lookup())
                    .flatMap(lookup -> entryBuilder.timeOfOtherTry(other.table(), lookup))
                    .filter(time -> !wasClearedAfter(own, time))
                    .isEmpty()) {
                return false;
            }
        }
        return !other.partitions().isEmpty();
    }

    private boolean wasClearedAfter(TableWrite write, long time) {
        return write.partitions().stream()
                .map(PartitionRows::lookup)
                .anyMatch(lookup -> lookup != null && entryBuilder.wasClearedAfter(write.table(), lookup, time));
    }

    /** Adds the partitions that are not duplicates to the entry, and then the writes of the views on the table. */
    private PieceOutcome.Applied addWrite(TableWrite write, PendingPiece pending) {
        LocalTable table = write.table();

        // If a token is matched without its partition, all partitions have the same block ID. They must share one
        // result, or the second would be taken for a duplicate of the first.
        Map<Hash128, DedupResult> results = new HashMap<>(2);
        List<PartitionRows> newPartitions = new ArrayList<>(write.partitions().size());
        int storedRows = 0;
        int duplicateRows = 0;
        boolean isConflict = false;
        for (PartitionRows partitionRows : write.partitions()) {
            DedupLookup lookup = partitionRows.lookup();
            DedupResult result = lookup == null
                    ? DedupResult.NEW
                    : results.computeIfAbsent(lookup.id().hash(), hash -> entryBuilder.findOrRecord(table, lookup));

            if (result != DedupResult.NEW) {
                duplicateRows += partitionRows.received().rows();
                isConflict |= result == DedupResult.CONFLICT;
            } else if (partitionRows.received().rows() > 0) {
                storedRows += partitionRows.received().rows();
                newPartitions.add(partitionRows);
                if (table.storesRows() && partitionRows.stored().rows() > 0) {
                    writeFailures.throwIfFailed(partitionRows);
                    entryBuilder.addRows(table, partitionRows);
                }
            }
        }
        boolean wasStoredElsewhere = pending.storedElsewhere.rows() > 0
                && pending.piece.tableIn(preparer.schema()).equals(Optional.of(table));
        if (duplicateRows > 0 || wasStoredElsewhere) {
            int dropped = duplicateRows + (wasStoredElsewhere ? pending.storedElsewhere.rows() : 0);
            entryBuilder.countDuplicate(table, dropped, isConflict || pending.storedElsewhere.isConflict() ? 1 : 0);
        }
        PieceOutcome.Applied outcome = new PieceOutcome.Applied(storedRows, duplicateRows, isConflict);
        if (preparer.hasViews(write)) {
            viewResultsAfter(outcome, write, newPartitions, pending)
                    .forEach(result -> addViewResult(result, write.settings(), pending));
        }
        return outcome;
    }

    /**
     * Chooses what the views get. Duplicates are withheld from them, as in ClickHouse, unless the insert gives the setting
     * for deduplication in views. All rows then go on, and it is up to the targets to drop them.
     */
    private List<TableWrite.Result> viewResultsAfter(
            PieceOutcome.Applied outcome, TableWrite write, List<PartitionRows> newPartitions, PendingPiece pending) {
        Settings settings = write.settings();
        // A reused token must not reach the views. Their targets may never have seen it, and would store the rows.
        boolean stopsReuse = outcome.conflict() && settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS);
        if (outcome.duplicateRows() == 0 || (settings.isExplicit(InsertSettings.DEDUPLICATE_IN_VIEWS) && !stopsReuse)) {
            return outcome.duplicateRows() > 0 && settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS)
                    ? withoutDuplicatesForPopulatedViews(write, newPartitions, pending)
                    : write.viewResults();
        }
        return viewResultsOf(write, newPartitions, pending);
    }

    /** A populated view has no block IDs for the rows that it was given, and so could not drop their retry itself. */
    private List<TableWrite.Result> withoutDuplicatesForPopulatedViews(
            TableWrite write, List<PartitionRows> newPartitions, PendingPiece pending) {
        List<MaterializedView> views = preparer.viewsOn(write);
        List<TableWrite.Result> results = new ArrayList<>();
        for (int i = 0; i < views.size(); i++) {
            if (!views.get(i).populates()) {
                results.add(write.viewResults().get(i));
            } else if (!newPartitions.isEmpty()) {
                results.add(viewResultsOf(write, newPartitions, pending).get(i));
            }
        }
        return results;
    }

    private static List<TableWrite.Result> viewResultsOf(
            TableWrite write, List<PartitionRows> partitions, PendingPiece pending) {
        return partitions.isEmpty()
                ? List.of()
                : pending.writeOfNewPartitions(write, partitions).viewResults();
    }

    private void addViewResult(TableWrite.Result result, Settings settings, PendingPiece pending) {
        if (result instanceof TableWrite.Failed failed
                && settings.get(InsertSettings.IGNORE_VIEW_ERRORS)
                && !failed.reason().isTransient()) {
            ignoredFailures.add(failed.reason());
        } else {
            TableWrite target = result.orThrow();
            try {
                addWrite(target, pending);
            } catch (ShardgateException failure) {
                throw ViewFailures.ofTarget(target.table().name(), failure);
            }
        }
    }
}
