package io.shardgate.gateway.delivery.background;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.gateway.queue.parking.ParkedPieceStore;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import java.io.IOException;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sends one batch from an outbox and applies the shard's answer: it advances the cursor past committed pieces and parks
 * refused ones. The outbox's {@link QueueSender} decides when to send.
 */
final class BatchSender {
    private final Outbox outbox;
    private final Destination destination;
    private final Dependencies dependencies;

    /** The services that all batch senders share. */
    record Dependencies(
            ShardWriter writer, ClusterView cluster, ReceiptStore receipts, MemoryBudget memory, Clock clock) {}

    /** What one call has sent. */
    enum Result {
        NOTHING_TO_SEND,
        SENT,
        /** The batch was full, so more pieces probably wait and the next batch should follow at once. */
        SENT_FULL
    }

    BatchSender(Outbox outbox, Dependencies dependencies) {
        this.outbox = outbox;
        this.dependencies = dependencies;
        destination = Destination.of(outbox);
    }

    /** Sends the next records that are numbered below the limit. Throws if the shard leaves one of them undecided. */
    Result sendQueued(long belowNumber) throws IOException {
        try (BatchBuilder batch = BatchBuilder.forQueued(dependencies.memory(), outbox.unsentBytes())) {

            List<Outbox.UnsentRecord> pending = outbox.read(belowNumber, batch);
            if (pending.isEmpty()) {
                return Result.NOTHING_TO_SEND;
            }
            Progress progress = send(
                    batch, pending.stream().map(Outbox.UnsentRecord::record).toList());
            if (progress.decided() > 0) {
                outbox.advance(pending.get(progress.decided() - 1).after());
            }
            return progress.asResult(batch);
        }
    }

    /** Sends parked pieces that were refused under an older schema, and throws if the shard leaves one undecided. */
    Result sendParked() throws IOException {
        List<ParkedPiece> due =
                outbox.parked().due(dependencies.cluster().schema().version());
        if (due.isEmpty()) {
            return Result.NOTHING_TO_SEND;
        }
        try (BatchBuilder batch = BatchBuilder.forQueued(dependencies.memory(), outbox.parkedBytes())) {

            List<QueueRecord> records = new ArrayList<>();
            for (ParkedPiece piece : due) {
                if (batch.isFull() || !piece.source().equals(due.get(0).source())) {
                    break;
                }
                outbox.parked().load(piece).ifPresent(record -> {
                    batch.addQueued(record.number(), record.piece());
                    records.add(record);
                });
            }
            return records.isEmpty() ? Result.SENT : send(batch, records).asResult(batch);
        }
    }

    /**
     * How far the shard's answer lets the queue advance.
     *
     * @param decided how many records, from the first, need not be sent from the queue again
     * @param stoppedBy the failure of the first record that must be sent again
     */
    private record Progress(int decided, @Nullable ShardgateException stoppedBy) {
        Result asResult(BatchBuilder batch) {
            if (stoppedBy != null) {
                throw stoppedBy;
            }
            return batch.isFull() ? Result.SENT_FULL : Result.SENT;
        }
    }

    private Progress send(BatchBuilder builder, List<QueueRecord> records) throws IOException {
        QueueRecord first = records.get(0);
        long schemaVersion = dependencies.cluster().schema().version();
        Batch batch = builder.build(first.source(), Math.min(outbox.floor(), first.number()), schemaVersion);
        List<PieceOutcome> outcomes = dependencies.writer().send(destination, batch);

        ParkedPieceStore parked = outbox.parked();
        ShardgateException stoppedBy = null;
        boolean hasParked = false;
        int decided = 0;
        for (; decided < records.size(); decided++) {
            QueueRecord record = records.get(decided);
            PieceOutcome outcome = outcomes.get(decided);
            stoppedBy = blockingFailure(record, outcome);
            if (stoppedBy != null) {
                break;
            }
            if (outcome instanceof PieceOutcome.Refused refused) {
                parked.park(
                        record,
                        refused.reason(),
                        schemaVersion,
                        dependencies.clock().instant());
                hasParked = true;
            } else {
                parked.remove(record);
            }
            dependencies.receipts().recordOutcome(destination, record.piece(), outcome);
        }
        dependencies.receipts().writeLog();
        if (hasParked) {
            parked.sync();
        }
        return new Progress(decided, stoppedBy);
    }

    /** Returns the failure that keeps the cursor from passing this record, or null if it may pass. */
    private @Nullable ShardgateException blockingFailure(QueueRecord record, PieceOutcome outcome) {
        if (outcome instanceof PieceOutcome.Refused refused) {
            return outbox.parked().hasRoomFor(record)
                    ? null
                    : refused.reason()
                            .withMessage("No more pieces can be parked, so the queue waits at this refusal: "
                                    + refused.reason().message());
        }
        return outcome instanceof PieceOutcome.Failure failure && !outcome.isDecided() ? failure.reason() : null;
    }
}
