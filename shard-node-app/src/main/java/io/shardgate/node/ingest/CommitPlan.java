package io.shardgate.node.ingest;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.dedup.DedupLookup;
import io.shardgate.node.state.LogEntry;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.StoreState;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.TableStore;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.schema.Schema;
import io.shardgate.settings.InsertSettings;
import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Decides what one log entry does with the waiting pieces, given the state at one position of the log. Each piece is
 * checked against its source's {@link AppliedSequences}, and a {@link TableWritePlanner} then takes it through its
 * table's dedup windows and views. A piece adds either all of its changes to the entry or none.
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
    private final LogEntryBuilder entryBuilder;
    private final TableWritePlanner writePlanner;
    private final Map<PendingPiece, PieceOutcome> outcomes = new LinkedHashMap<>();
    private final Map<BatchContext, Map<TableName, PieceOutcome>> blockingOutcomes = new HashMap<>();
    private int requiredCopies = 1;
    private int epochOfRows;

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
        position = state.position();
        epoch = state.epoch();
        this.now = now;
        this.preparer = preparer;
        this.store = store;
        this.reachableCopies = reachableCopies;
        entryBuilder = new LogEntryBuilder(
                state,
                store.stateMachine().blockIdIndex(),
                preparer.schema().version(),
                Math.min(now, store.expiryTime()));
        writePlanner = new TableWritePlanner(entryBuilder, preparer, writeFailures);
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
        return writePlanner.ignoredFailures();
    }

    /**
     * Whether an entry must be appended. A duplicate needs one too, because only a successful append proves that the
     * plan was made on the latest state.
     */
    boolean needsEntry() {
        return outcomes.values().stream().anyMatch(PieceOutcome.Applied.class::isInstance);
    }

    LogEntry entry(Function<PlannedPart, Part> written) {
        return new LogEntry(now, schema().version(), entryBuilder.changes(now, epochOfRows, written));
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
        TableWrite write = prepared.result().orThrow();
        if (!pending.storedElsewhere.isChecked()) {
            // The rows did not fit the table when their former owners had to be asked, and they fit now. They must be
            // sent again, so that the former owners are asked this time.
            throw ErrorCode.TABLE_IS_READ_ONLY.exception(
                    "Table " + write.table().name() + " has just changed. Try again");
        }
        int copies = checkStoreAndQuorum(write);
        checkEpoch(pending);
        entryBuilder.beginPiece(copies);
        PieceOutcome.Applied outcome = writePlanner.add(write, pending);
        if (pending.piece.placement().mode() != PiecePlacement.Mode.FIXED && preparer.hasViews(write)) {
            DedupLookup.forViews(write.table(), write.piece().identity(), write.settings(), preparer.views())
                    .ifPresent(lookup -> entryBuilder.findOrRecord(write.table(), lookup));
        }
        requiredCopies = Math.max(requiredCopies, copies);
        epochOfRows = Math.max(epochOfRows, epochOf(pending.piece.placement()));
        if (pending.batch.source != null) {
            entryBuilder.setAppliedSequences(pending.batch.source, appliedAfter);
        }
        return new PieceOutcome.Applied(
                outcome.storedRows(),
                outcome.duplicateRows() + prepared.appliedRows() + pending.storedElsewhere.rows(),
                outcome.conflict() || pending.storedElsewhere.isConflict());
    }

    /** A piece that no gateway routed, such as an insert straight into this node, does not say when it was sent. */
    private int epochOf(PiecePlacement placement) {
        return placement.mode() == PiecePlacement.Mode.FIXED
                ? Math.max(placement.epoch(), store.cluster().topology().settledEpoch())
                : placement.epoch();
    }

    /** Checks that the table belongs to this store and that its quorum is reachable. Returns the quorum's size. */
    private int checkStoreAndQuorum(TableWrite write) {
        if (preparer.isReplicated(write.table(), write.piece().schemaVersion())
                == store.peers().equals(PeerReplicas.NONE)) {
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
}
