package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.reweighting.FormerOwnerFilter;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.settings.InsertSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A piece that has arrived and has no outcome yet. The request's thread prepares its {@link TableWrite} and then hands
 * it to the {@link GroupCommitQueue}, so only one thread uses it at a time.
 */
final class PendingPiece {

    final BatchContext batch;
    final long sequence;
    final Piece piece;

    /** The rows that were removed from the piece because a shard stored them before the weights changed. */
    final FormerOwnerFilter.StoredElsewhere storedElsewhere;

    final int rows;
    final long bytes;
    final CompletableFuture<PieceOutcome> outcome = new CompletableFuture<>();

    private @Nullable Prepared prepared;
    private List<TableWrite> otherTries = List.of();
    private final Map<List<PartitionRows>, TableWrite> partialWrites = new HashMap<>(0);

    /**
     * The piece's write, and the conditions under which it was prepared.
     *
     * @param appliedRows how many rows were left out because their offsets have been applied already
     */
    record Prepared(TableWritePreparer preparer, int appliedRows, TableWrite.Result result) {}

    PendingPiece(BatchContext batch, long sequence, Piece piece) {
        this(batch, sequence, piece, FormerOwnerFilter.StoredElsewhere.NOTHING);
    }

    PendingPiece(BatchContext batch, long sequence, Piece piece, FormerOwnerFilter.StoredElsewhere storedElsewhere) {
        this.storedElsewhere = storedElsewhere;
        this.batch = batch;
        this.sequence = sequence;
        this.piece = piece;
        rows = piece.rows().rows();
        bytes = piece.rows().byteSize();
    }

    /**
     * Prepares the piece's write, and returns it unless the rows do not fit the table. The caller runs the views, so
     * that several pieces can share one query.
     */
    Optional<TableWrite> prepare(TableWritePreparer preparer) {
        return prepare(preparer, piece);
    }

    /**
     * Returns the prepared write. It is prepared again if the schema has changed, or if more of the piece's offsets
     * have been applied in the meantime.
     */
    Prepared prepared(TableWritePreparer preparer, AppliedSequences applied) {
        int appliedRows = countAppliedRows(applied);
        if (prepared == null || !prepared.preparer().equals(preparer) || prepared.appliedRows() != appliedRows) {
            Piece unapplied = appliedRows == 0
                    ? piece
                    : piece.gather(IntStream.range(appliedRows, rows).toArray(), 0, rows - appliedRows);
            preparer.runViews(prepare(preparer, unapplied).stream().toList());
        }
        return requireNonNull(prepared);
    }

    /** See {@link NameHandovers}. */
    List<TableWrite> otherTries() {
        return otherTries;
    }

    List<PartitionRows> partitions() {
        return requireNonNull(prepared).result() instanceof TableWrite.Succeeded succeeded
                ? succeeded.write().partitions()
                : List.of();
    }

    /** Returns the error with which the table or one of its views will refuse the piece, unless it is a duplicate. */
    Optional<ShardgateException> rejection() {
        return rejectionIn(requireNonNull(prepared).result());
    }

    /**
     * Returns the write of only those partitions that are not duplicates, with the views run on their rows. The result
     * is cached, so that a new plan finds the same rows and can reuse the parts that were written for them.
     */
    TableWrite writeOfNewPartitions(TableWrite whole, List<PartitionRows> newPartitions) {
        return partialWrites.computeIfAbsent(newPartitions, kept -> {
            TableWrite partial = whole.withOnly(kept);
            requireNonNull(prepared).preparer().runViews(List.of(partial));
            return partial;
        });
    }

    void complete(PieceOutcome result) {
        if (result instanceof PieceOutcome.Failure failure && batch.isBlockedBy(failure)) {
            batch.block(piece.table(), failure.reason());
        }
        outcome.complete(result);
    }

    /**
     * Counts the rows whose offsets have been applied. They are the first rows of the piece, because offsets rise and a
     * source that numbers its rows is applied without gaps.
     */
    private int countAppliedRows(AppliedSequences applied) {
        LongColumn offsets = piece.offsets();
        int covered = 0;
        while (covered < offsets.size() && applied.contains(offsets.get(covered))) {
            covered++;
        }
        return covered;
    }

    private Optional<TableWrite> prepare(TableWritePreparer preparer, Piece unapplied) {
        int appliedRows = rows - unapplied.rows().rows();
        try {
            TableWrite write = preparer.prepare(unapplied);
            otherTries = preparer.otherTriesOf(unapplied, write);
            prepared = new Prepared(preparer, appliedRows, new TableWrite.Succeeded(write));
            return Optional.of(write);
        } catch (RuntimeException failure) {
            prepared = new Prepared(preparer, appliedRows, new TableWrite.Failed(ShardgateException.of(failure)));
            return Optional.empty();
        }
    }

    private static Optional<ShardgateException> rejectionIn(TableWrite.Result result) {
        if (result instanceof TableWrite.Failed failed) {
            return Optional.of(failed.reason());
        }
        TableWrite write = result.orThrow();
        return write.settings().get(InsertSettings.IGNORE_VIEW_ERRORS)
                ? Optional.empty()
                : write.viewResults().stream()
                        .flatMap(next -> rejectionIn(next).stream())
                        .findFirst();
    }
}
