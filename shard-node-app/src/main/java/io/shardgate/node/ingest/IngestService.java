package io.shardgate.node.ingest;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.reweighting.FormerOwnerFilter;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.view.MaterializedViewExecutor;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.schema.Schema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The entry point for all rows that a node stores, both from gateways' batches and from direct inserts. */
public final class IngestService implements AutoCloseable {
    /** How many times its size a piece needs on the heap: packed, unpacked, split by partition, and sorted. */
    public static final int HEAP_COPIES_PER_PIECE = 4;

    private final NodeStores stores;
    private final ClusterView cluster;
    private final MaterializedViewExecutor views;
    private final FormerOwnerFilter formerOwners;
    private final IngestMetrics metrics;
    private final EarlierTries earlierTries;
    private final GroupCommitQueue replicated;
    private final GroupCommitQueue local;
    private TableWritePreparer latestPreparer;

    public IngestService(
            NodeStores stores,
            ClusterView cluster,
            MaterializedViewExecutor views,
            FormerOwnerFilter formerOwners,
            MeterRegistry registry,
            Scheduler scheduler) {
        this.stores = stores;
        this.cluster = cluster;
        this.views = views;
        this.formerOwners = formerOwners;
        metrics = new IngestMetrics(registry);
        earlierTries = new EarlierTries(stores);
        latestPreparer = new TableWritePreparer(Schema.INITIAL, views);
        replicated = new GroupCommitQueue(stores.replicated(), this::preparerFor, scheduler);
        local = new GroupCommitQueue(stores.nonReplicated(), this::preparerFor, scheduler);
    }

    /** Commits a batch and returns each piece's outcome. If this throws, none of the pieces was applied. */
    public List<PieceOutcome> write(Batch batch) {
        BatchContext context = BatchContext.of(batch);
        Schema schema = cluster.schemaAtLeast(batch.schemaVersion());
        PendingBatch pendingBatch = newPendingBatch(schema);
        List<Piece> held = new ArrayList<>();
        for (Batch.Item item : batch.items()) {
            Piece piece = item.piece().unpack();
            // The former owners are asked once for the whole batch. A piece that needs their answer holds back the
            // pieces after it, since the order must be kept.
            if (held.isEmpty() && !FormerOwnerFilter.appliesTo(piece)) {
                pendingBatch.add(new PendingPiece(context, item.number(), piece));
            } else {
                held.add(piece);
            }
        }
        for (FormerOwnerFilter.FilteredPiece filtered :
                formerOwners.filter(held, schema, preparerFor(schema).views())) {
            long number = batch.items().get(pendingBatch.pieces().size()).number();
            pendingBatch.add(new PendingPiece(context, number, filtered.remaining(), filtered.storedElsewhere()));
        }
        return commit(pendingBatch, Duration.ZERO);
    }

    /** Commits one piece of a direct insert. It has no source, so only its block ID can identify a retry. */
    PieceOutcome write(Piece piece, Duration linger) {
        PendingBatch pendingBatch = newPendingBatch(cluster.schema());
        pendingBatch.add(new PendingPiece(BatchContext.direct(), 0, piece));
        return commit(pendingBatch, linger).get(0);
    }

    EarlierTries earlierTries() {
        return earlierTries;
    }

    /** Throws the error with which the table or one of its views would refuse the piece. Nothing is stored. */
    void validate(Piece piece) {
        PendingPiece pending = new PendingPiece(BatchContext.direct(), 0, piece);
        TableWritePreparer preparer = preparerFor(cluster.schema());
        preparer.runViews(pending.prepare(preparer).stream().toList());
        Optional<ShardgateException> rejection = pending.rejection();
        if (rejection.isPresent()) {
            throw rejection.get();
        }
    }

    @Override
    public void close() {
        replicated.close();
        local.close();
    }

    private PendingBatch newPendingBatch(Schema schema) {
        return new PendingBatch(stores, preparerFor(schema));
    }

    private List<PieceOutcome> commit(PendingBatch pendingBatch, Duration linger) {
        pendingBatch.runViews();
        Deadline.sleep(pendingBatch.backPressureDelay());
        replicated.submit(pendingBatch.unappliedReplicated(), linger);
        local.submit(pendingBatch.unappliedNonReplicated(), linger);
        List<PieceOutcome> outcomes = new ArrayList<>(pendingBatch.pieces().size());
        for (PendingPiece pending : pendingBatch.pieces()) {
            PieceOutcome outcome = awaitOutcome(pending);
            metrics.count(pending.rows + pending.storedElsewhere.rows(), outcome);
            outcomes.add(outcome);
        }
        return outcomes;
    }

    private static PieceOutcome awaitOutcome(PendingPiece submitted) {
        try {
            return Deadline.NEVER.await(submitted.outcome).orElseThrow();
        } catch (ShardgateException interrupted) {
            return new PieceOutcome.Unknown(ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                    "The rows may yet be committed. " + interrupted.message(), interrupted));
        }
    }

    synchronized TableWritePreparer preparerFor(Schema schema) {
        if (schema.version() > latestPreparer.schema().version()) {
            latestPreparer = new TableWritePreparer(schema, views);
        }
        return latestPreparer;
    }
}
