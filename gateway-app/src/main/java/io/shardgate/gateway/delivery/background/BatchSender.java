package io.shardgate.gateway.delivery.background;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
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

/** Takes one outbox's pieces to its destination, a batch at a time. When to do so is its {@link QueueSender}'s business. */
final class BatchSender {
    private final Outbox outbox;
    private final Destination destination;
    private final Dependencies dependencies;

    /** What all couriers use. */
    record Dependencies(
            ReplicaFailover failover, ClusterView cluster, ReceiptStore receipts, MemoryBudget memory, Clock clock) {}

    /** What a batch came to. */
    enum Result {
        NOTHING_TO_SEND,
        SENT,
        /** More is waiting, so there is no point in gathering. */
        SENT_FULL
    }

    BatchSender(Outbox outbox, Dependencies dependencies) {
        this.outbox = outbox;
        this.dependencies = dependencies;
        destination = Destination.of(outbox);
    }

    /** Sends the next records below a number, and throws if the shard leaves one undecided. */
    Result sendQueued(long belowNumber) throws IOException {
        try (BatchBuilder batch = BatchBuilder.forQueued(dependencies.memory(), outbox.unsentBytes())) {

            List<Outbox.UnsentRecord> pending = outbox.read(belowNumber, batch);
            if (pending.isEmpty()) {
                return Result.NOTHING_TO_SEND;
            }
            Settlement settlement = send(
                    batch, pending.stream().map(Outbox.UnsentRecord::record).toList());
            if (settlement.decided() > 0) {
                outbox.advance(pending.get(settlement.decided() - 1).after());
            }
            return settlement.asTrip(batch);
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
            return records.isEmpty() ? Result.SENT : send(batch, records).asTrip(batch);
        }
    }

    /** @param decided how many records, from the first, need not be sent from the queue again */
    private record Settlement(int decided, @Nullable ShardgateException stoppedBy) {
        Result asTrip(BatchBuilder batch) {
            if (stoppedBy != null) {
                throw stoppedBy;
            }
            return batch.isFull() ? Result.SENT_FULL : Result.SENT;
        }
    }

    private Settlement send(BatchBuilder builder, List<QueueRecord> records) throws IOException {
        QueueRecord first = records.get(0);
        long schemaVersion = dependencies.cluster().schema().version();
        Batch batch = builder.build(first.source(), Math.min(outbox.floor(), first.number()), schemaVersion);
        List<PieceOutcome> outcomes = dependencies.failover().send(destination, batch);

        ParkedPieceStore parked = outbox.parked();
        ShardgateException stoppedBy = null;
        boolean hasParked = false;
        int decided = 0;
        for (; decided < records.size(); decided++) {
            QueueRecord record = records.get(decided);
            PieceOutcome outcome = outcomes.get(decided);
            stoppedBy = obstacle(record, outcome);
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
        if (hasParked) {
            parked.sync();
        }
        return new Settlement(decided, stoppedBy);
    }

    /** Why the record cannot be left behind, if it cannot. */
    private @Nullable ShardgateException obstacle(QueueRecord record, PieceOutcome outcome) {
        if (outcome instanceof PieceOutcome.Refused refused) {
            return outbox.parked().hasRoomFor(record)
                    ? null
                    : refused.reason()
                            .withMessage("No more pieces can be parked, so the queue waits at this refusal: "
                                    + refused.reason().message());
        }
        return outcome instanceof PieceOutcome.Failure failure ? failure.reason() : null;
    }
}
