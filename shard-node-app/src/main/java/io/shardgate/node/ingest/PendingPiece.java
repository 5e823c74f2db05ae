package io.shardgate.node.ingest;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.reweighting.FormerOwnerFilter;
import io.shardgate.node.state.AppliedSequences;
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

/** One piece, from its arrival to its outcome. The request's thread prepares it, and then leaves it to the committer. */
final class PendingPiece {

    final BatchContext batch;
    final long sequence;
    final Piece piece;

    /** What was left out of the piece because a shard has it from before the weights changed. */
    final FormerOwnerFilter.StoredElsewhere storedElsewhere;

    final int rows;
    final long bytes;
    final CompletableFuture<PieceOutcome> outcome = new CompletableFuture<>();

    private @Nullable Prepared prepared;
    private final Map<List<PartitionRows>, TableWrite> partialWrites = new HashMap<>(0);

    /** @param appliedRows those left out because the mark covers their offsets */
    record Prepared(TableWritePreparer preparer, int appliedRows, TableWrite.ViewResult result) {}

    PendingPiece(BatchContext context, long number, Piece piece) {
        this(context, number, piece, FormerOwnerFilter.StoredElsewhere.NOTHING);
    }

    PendingPiece(BatchContext context, long number, Piece piece, FormerOwnerFilter.StoredElsewhere storedElsewhere) {
        this.storedElsewhere = storedElsewhere;
        this.batch = context;
        this.sequence = number;
        this.piece = piece;
        rows = piece.rows().rows();
        bytes = piece.rows().byteSize();
    }

    /** The inflow, unless the piece fails. The caller runs its views, so that several pieces can share their queries. */
    Optional<TableWrite> prepare(TableWritePreparer preparer) {
        return prepare(preparer, piece);
    }

    /** As it was prepared, unless the schema has changed since or the mark has come to cover some of its rows. */
    Prepared prepared(TableWritePreparer preparer, AppliedSequences mark) {
        int applied = countAppliedRows(mark);
        if (prepared == null || !prepared.preparer().equals(preparer) || prepared.appliedRows() != applied) {
            Piece fresh = applied == 0
                    ? piece
                    : piece.gather(IntStream.range(applied, rows).toArray(), 0, rows - applied);
            preparer.runViews(prepare(preparer, fresh).stream().toList());
        }
        return requireNonNull(prepared);
    }

    List<PartitionRows> partitions() {
        return requireNonNull(prepared).result() instanceof TableWrite.Succeeded succeeded
                ? succeeded.write().partitions()
                : List.of();
    }

    /** Why the piece will be refused whatever the state is, unless it turns out to be a duplicate. */
    Optional<ShardgateException> rejection() {
        return rejectionIn(requireNonNull(prepared).result());
    }

    /** An inflow of which only some partitions survived, with its views run on those. */
    TableWrite writeOfNewPartitions(TableWrite whole, List<PartitionRows> survivors) {
        return partialWrites.computeIfAbsent(survivors, some -> {
            TableWrite rest = whole.withOnly(some);
            requireNonNull(prepared).preparer().runViews(List.of(rest));
            return rest;
        });
    }

    void complete(PieceOutcome result) {
        if (result instanceof PieceOutcome.Failure failure && batch.isBlockedBy(failure)) {
            batch.block(piece.table(), failure.reason());
        }
        outcome.complete(result);
    }

    /** They are the first rows: offsets rise, and the mark of their source has no gaps. */
    private int countAppliedRows(AppliedSequences mark) {
        LongColumn offsets = piece.offsets();
        int covered = 0;
        while (covered < offsets.size() && mark.contains(offsets.get(covered))) {
            covered++;
        }
        return covered;
    }

    private Optional<TableWrite> prepare(TableWritePreparer preparer, Piece fresh) {
        int applied = rows - fresh.rows().rows();
        try {
            TableWrite write = preparer.prepare(fresh);
            prepared = new Prepared(preparer, applied, new TableWrite.Succeeded(write));
            return Optional.of(write);
        } catch (RuntimeException failure) {
            prepared = new Prepared(preparer, applied, new TableWrite.Failed(ShardgateException.of(failure)));
            return Optional.empty();
        }
    }

    private static Optional<ShardgateException> rejectionIn(TableWrite.ViewResult feed) {
        if (feed instanceof TableWrite.Failed failed) {
            return Optional.of(failed.reason());
        }
        TableWrite write = ((TableWrite.Succeeded) feed).write();
        return write.settings().get(InsertSettings.IGNORE_VIEW_ERRORS)
                ? Optional.empty()
                : write.viewResults().stream()
                        .flatMap(next -> rejectionIn(next).stream())
                        .findFirst();
    }
}
