package io.shardgate.gateway.delivery.background;

import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.insert.Insert;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.PieceOutcome;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The receipts of recent inserts. They are kept only in memory, so that they cost an insert no write. A restart loses
 * the receipts, but never the rows.
 */
public final class ReceiptStore {
    public static final Duration KEPT_FOR = Duration.ofHours(1);
    public static final int MAX_KEPT = 50_000;

    private final Map<UUID, Kept> kept = new LinkedHashMap<>();
    private final Clock clock;

    private record Kept(DeliveryProgress progress, Instant until) {}

    public ReceiptStore(Clock clock) {
        this.clock = clock;
    }

    public Optional<Receipt> find(UUID id) {
        return progressOf(id).map(DeliveryProgress::receipt);
    }

    /** Starts to track an insert. The receipt is stored only if the producer can ask for it later. */
    public DeliveryProgress keep(Insert insert, Receipt receipt) {
        DeliveryProgress progress = new DeliveryProgress(receipt);
        if (insert.keepsReceipt()) {
            put(receipt.id(), progress);
        }
        return progress;
    }

    void recordOutcome(Destination destination, PackedPiece piece, PieceOutcome outcome) {
        progressOf(piece.insert()).ifPresent(progress -> {
            Receipt.Shard result = outcome instanceof PieceOutcome.Refused refused
                    ? new Receipt.Shard(
                            destination.shard(),
                            piece.rows(),
                            Receipt.State.PARKED,
                            0,
                            refused.reason().message())
                    : Receipt.Shard.of(destination.shard(), piece.rows(), outcome);
            progress.add(new DeliveryProgress.Verdict(
                    destination, piece.block(), result, outcome instanceof PieceOutcome.AppliedBefore));
        });
    }

    /** Records that an operator has rerouted or discarded a parked piece. */
    public void recordUnparked(Destination destination, ParkedPiece piece, Receipt.State state, String reason) {
        Receipt.Shard result = new Receipt.Shard(destination.shard(), piece.rows(), state, 0, reason);
        record(destination, piece.insert(), piece.block(), result);
    }

    /** Records a new state of a piece that has left its queue. */
    public void record(Destination destination, UUID insert, int block, Receipt.Shard result) {
        progressOf(insert)
                .ifPresent(progress -> progress.add(new DeliveryProgress.Verdict(destination, block, result, false)));
    }

    private synchronized void put(UUID id, DeliveryProgress progress) {
        Instant now = clock.instant();
        kept.put(id, new Kept(progress, now.plus(KEPT_FOR)));
        Iterator<Kept> oldest = kept.values().iterator();
        while (oldest.next().until().isBefore(now) || kept.size() > MAX_KEPT) {
            oldest.remove();
        }
    }

    private synchronized Optional<DeliveryProgress> progressOf(UUID id) {
        return Optional.ofNullable(kept.get(id))
                .filter(each -> !each.until().isBefore(clock.instant()))
                .map(Kept::progress);
    }
}
