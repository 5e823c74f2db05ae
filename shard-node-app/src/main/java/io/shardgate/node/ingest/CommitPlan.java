package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.dedup.DedupResult;
import io.shardgate.node.state.AppliedSequences;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.settings.InsertSettings;
import io.shardgate.settings.Settings;
import io.shardgate.sql.ast.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Decides what one log entry does with the waiting pieces, given the state at one position of the log. Each piece is
 * checked against its source's {@link AppliedSequences}, then against its table's dedup windows, and is then passed to
 * the table's views. A piece adds either all of its changes to the entry or none.
 *
 * <p>Planning changes nothing. The plan's outcomes become true only if its entry is appended at that same position.
 */
final class CommitPlan {
    /** No piece is added to an entry of this size. That leaves room below the log's limit for the last piece. */
    private static final int TARGET_ENTRY_BYTES = 300_000;
    /**
     * Limits the size of a source's {@link AppliedSequences}, in which each run of refused pieces leaves a gap. At the
     * limit the source must wait until its refused pieces are replayed or discarded.
     */
    private static final int MAX_RANGES = 1024;

    private final long position;
    private final int epoch;
    private final long now;
    private final TableWritePreparer preparer;
    private final TableStore store;
    private final int reachableCopies;
    private final WriteFailures writeFailures;
    private final LogEntryBuilder entryBuilder;
    private final Map<PendingPiece, PieceOutcome> outcomes = new LinkedHashMap<>();
    private final Map<BatchContext, Map<TableName, PieceOutcome>> blockingOutcomes = new HashMap<>();
    private final List<ShardgateException> ignoredFailures = new ArrayList<>();
    private int requiredCopies = 1;

    /**
     * Plans the entry.
     *
     * @param reachableCopies how many replicas can be given a new part, including this one
     */
    CommitPlan(
            StoreState state,
            long now,
            TableWritePreparer preparer,
            TableStore store,
            int reachableCopies,
            WriteFailures writeFailures,
            List<PendingPiece> waiting) {
        this.writeFailures = writeFailures;
        position = state.position();
        epoch = state.epoch();
        this.now = now;
        this.preparer = preparer;
        this.store = store;
        this.reachableCopies = reachableCopies;
        entryBuilder = new LogEntryBuilder(
                state, store.stateMachine().blockIds(), preparer.schema().version(), Math.min(now, store.expiryTime()));
        for (Iterator<PendingPiece> next = waiting.iterator();
                next.hasNext() && entryBuilder.estimatedBytes() < TARGET_ENTRY_BYTES; ) {
            PendingPiece pending = next.next();
            outcomes.put(pending, decide(pending));
        }
    }

    boolean isFor(StoreState state) {
        return state.position() == position;
    }

    Schema schema() {
        return preparer.schema();
    }

    /** Returns the outcomes in the pieces' order. The last pieces have none if the entry was full. */
    Map<PendingPiece, PieceOutcome> outcomes() {
        return outcomes;
    }

    List<PlannedPart> plannedParts() {
        return entryBuilder.plannedParts();
    }

    int requiredCopies() {
        return requiredCopies;
    }

    List<ShardgateException> ignoredFailures() {
        return ignoredFailures;
    }

    /**
     * Whether an entry must be appended. A duplicate needs one too, because only a successful append proves that the
     * plan was made on the latest state.
     */
    boolean needsEntry() {
        return outcomes.values().stream().anyMatch(PieceOutcome.Applied.class::isInstance);
    }

    LogEntry entry(Function<PlannedPart, Part> written) {
        return new LogEntry(now, schema().version(), entryBuilder.changes(now, written));
    }

    private PieceOutcome decide(PendingPiece pending) {
        BatchContext batch = pending.batch;
        TableName table = pending.piece.table();
        AppliedSequences applied =
                batch.source == null ? AppliedSequences.NONE : entryBuilder.appliedSequences(batch.source);
        if (applied.contains(pending.sequence)) {
            return new PieceOutcome.AppliedBefore();
        }
        PieceOutcome blocking = batch.blockingFailure(table)
                .<PieceOutcome>map(PieceOutcome.Deferred::new)
                .orElse(blockingOutcomes.getOrDefault(batch, Map.of()).get(table));
        if (blocking != null) {
            return blocking;
        }
        int savepoint = entryBuilder.savepoint();
        try {
            return apply(pending, applied);
        } catch (RuntimeException thrown) {
            entryBuilder.rollBackTo(savepoint);
            PieceOutcome.Failure failure = TableWritePreparer.failureOf(thrown);
            if (batch.isBlockedBy(failure)) {
                blockingOutcomes
                        .computeIfAbsent(batch, first -> new HashMap<>())
                        .put(table, failure);
            }
            return failure;
        }
    }

    private PieceOutcome apply(PendingPiece pending, AppliedSequences applied) {
        AppliedSequences appliedAfter = pending.batch.afterApplying(applied, pending.sequence);
        if (appliedAfter.ranges() > MAX_RANGES) {
            throw ErrorCode.LIMIT_EXCEEDED
                    .exception("The shard remembers at most " + MAX_RANGES
                            + " runs of refused pieces from one sender. Mend or discard the parked ones")
                    .withKind(ErrorKind.UNAVAILABLE);
        }
        PendingPiece.Prepared prepared = pending.prepared(preparer, applied);
        TableWrite write = writeOrThrow(prepared.result());
        if (!pending.storedElsewhere.isChecked()) {
            // The rows did not fit the table when their former owners had to be asked, and they fit now. They must be
            // sent again, so that the former owners are asked this time.
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "Table " + write.table().name() + " has just changed. Try again");
        }
        int copies = checkStoreAndQuorum(write);
        checkEpoch(pending);
        PieceOutcome.Applied outcome = addCheckingIdempotencyKey(write, pending);
        if (pending.piece.placement().mode() != PiecePlacement.Mode.FIXED && preparer.hasViews(write.table())) {
            DedupLookup.forViews(write.table(), write.piece().identity(), write.settings(), preparer.views())
                    .ifPresent(lookup -> entryBuilder.findOrRecord(write.table(), lookup));
        }
        requiredCopies = Math.max(requiredCopies, copies);
        if (pending.batch.source != null) {
            entryBuilder.setAppliedSequences(pending.batch.source, appliedAfter);
        }
        return new PieceOutcome.Applied(
                outcome.storedRows(),
                outcome.duplicateRows() + prepared.appliedRows() + pending.storedElsewhere.rows(),
                outcome.conflict() || pending.storedElsewhere.isConflict());
    }

    /** Checks that the table belongs to this store and that its quorum is reachable. Returns the quorum's size. */
    private int checkStoreAndQuorum(TableWrite write) {
        if (preparer.isReplicated(write.table()) == store.peers().equals(PeerReplicas.NONE)) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "Table " + write.table().name() + " has just changed its engine. Try again");
        }
        int copies = store.peers().copiesFor(write.settings().get(InsertSettings.QUORUM));
        if (copies > reachableCopies) {
            throw ErrorCode.TOO_FEW_LIVE_REPLICAS.exception(
                    "insert_quorum asks for " + copies + " replicas, and " + reachableCopies + " can be reached");
        }
        return copies;
    }

    /**
     * Rejects a foreground piece that was routed by older weights. Its gateway may have given it up, and the block's
     * retry may already have been told that this shard does not have the rows.
     */
    private void checkEpoch(PendingPiece pending) {
        PiecePlacement placement = pending.piece.placement();
        // A piece of format 1 does not say whether it is a foreground one, so it is treated as one. If it came from a
        // queue, the gateway sends it again under a newer schema.
        boolean mayBeGivenUp = placement.mode() == PiecePlacement.Mode.FOREGROUND
                || pending.batch.schemaVersion < schema().upgradedAt();
        if (mayBeGivenUp && placement.epoch() < epoch) {
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "The shard weights have changed since these rows were routed. Send the insert again");
        }
    }

    /**
     * Adds the write after checking its idempotency key. A key that was used for other rows refuses the whole piece.
     */
    private PieceOutcome.Applied addCheckingIdempotencyKey(TableWrite write, PendingPiece pending) {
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
        boolean wasStoredElsewhere =
                pending.storedElsewhere.rows() > 0 && table.name().equals(pending.piece.table());
        if (duplicateRows > 0 || wasStoredElsewhere) {
            entryBuilder.countDuplicate(table, isConflict || pending.storedElsewhere.isConflict() ? 1 : 0);
        }
        PieceOutcome.Applied outcome = new PieceOutcome.Applied(storedRows, duplicateRows, isConflict);
        if (preparer.hasViews(table)) {
            viewResultsAfter(outcome, write, newPartitions, pending)
                    .forEach(result -> addViewResult(result, write.settings(), pending));
        }
        return outcome;
    }

    /**
     * Chooses what the views get. Duplicates are withheld from them, as in ClickHouse, unless the insert gives the setting
     * for deduplication in views. All rows then go on, and it is up to the targets to drop them.
     */
    private static List<TableWrite.Result> viewResultsAfter(
            PieceOutcome.Applied outcome, TableWrite write, List<PartitionRows> newPartitions, PendingPiece pending) {
        Settings settings = write.settings();
        // A reused token must not reach the views. Their targets may never have seen it, and would store the rows.
        boolean stopsReuse = outcome.conflict() && settings.get(InsertSettings.DEDUPLICATE_IN_VIEWS);
        if (outcome.duplicateRows() == 0 || (settings.isExplicit(InsertSettings.DEDUPLICATE_IN_VIEWS) && !stopsReuse)) {
            return write.viewResults();
        }
        return newPartitions.isEmpty()
                ? List.of()
                : pending.writeOfNewPartitions(write, newPartitions).viewResults();
    }

    private void addViewResult(TableWrite.Result result, Settings settings, PendingPiece pending) {
        if (result instanceof TableWrite.Failed failed
                && settings.get(InsertSettings.IGNORE_VIEW_ERRORS)
                && !failed.reason().isTransient()) {
            ignoredFailures.add(failed.reason());
        } else {
            addWrite(writeOrThrow(result), pending);
        }
    }

    private static TableWrite writeOrThrow(TableWrite.Result result) {
        if (result instanceof TableWrite.Failed failed) {
            throw failed.reason();
        }
        return ((TableWrite.Succeeded) result).write();
    }
}
