package io.shardgate.gateway.delivery.admin;

import io.shardgate.auth.User;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.insert.Receipt;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** The operations on the batches that the writer holds, which {@link ParkedPieceAdmin} offers beside its own. */
final class HeldBatchAdmin {
    private final HeldBatches held;
    private final SenderSupervisor senders;

    /** What an operator does about a batch. */
    interface Decision {
        void applyTo(HeldBatches.HeldBatch batch) throws IOException;
    }

    HeldBatchAdmin(HeldBatches held, SenderSupervisor senders) {
        this.held = held;
        this.senders = senders;
    }

    List<ParkedPieceAdmin.ParkedPieceStatus> list() {
        return held.list().stream().map(batch -> describe(batch.summary())).toList();
    }

    Optional<HeldBatches.HeldBatch> find(String id) {
        return held.list().stream()
                .filter(batch -> batch.summary().id().equals(id))
                .findAny();
    }

    void retryParked(User user) throws IOException {
        held.retry(user::sees);
    }

    void decide(String id, Decision decision) throws IOException {
        HeldBatches.HeldBatch batch = find(id).orElseThrow(() -> ErrorCode.BAD_ARGUMENTS
                .exception("No batch that is parked or in doubt has the ID " + id)
                .withKind(ErrorKind.NOT_FOUND));
        decision.applyTo(batch);
        // Pieces may have been parked only because they waited for this decision.
        for (QueueSender sender : senders.all()) {
            if (HeldBatchStatuses.isOf(sender.outbox(), batch.summary())) {
                sender.outbox().parked().makeAllDue();
            }
        }
        senders.wakeAll();
    }

    private static ParkedPieceAdmin.ParkedPieceStatus describe(HeldBatches.Summary batch) {
        return new ParkedPieceAdmin.ParkedPieceStatus(
                batch.id(),
                batch.isInDoubt() ? Receipt.State.IN_DOUBT : Receipt.State.PARKED,
                batch.table().database(),
                batch.table().table(),
                batch.destination().shard(),
                batch.destination().replica(),
                null,
                batch.rows(),
                batch.bytes(),
                batch.sealedAt(),
                batch.heldAt(),
                batch.reason().code().number(),
                batch.reason().message());
    }
}
