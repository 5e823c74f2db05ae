package io.shardgate.gateway.delivery.background;

import io.shardgate.auth.User;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.insert.Insert;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/**
 * The receipts of recent inserts. They are in memory, and in a {@link ReceiptLog} for the next run. A receipt is written
 * before its insert is acknowledged, and a shard's answer before the queue's cursor moves on. So after the death of the
 * process, an answer is either in the log or asked for again. Where it is neither, the receipt says "unknown".
 */
public final class ReceiptStore implements AutoCloseable {
    public static final Duration KEPT_FOR = Duration.ofHours(1);
    public static final int MAX_KEPT = 50_000;

    private final Map<UUID, DeliveryProgress> kept = new LinkedHashMap<>();
    private final UUID gateway;
    private final ReceiptLog log;
    private final Clock clock;

    /** @param queues as they were found at the start, before anything is sent */
    public ReceiptStore(Path folder, UUID gateway, List<ShardQueue> queues, Clock clock) throws IOException {
        this.gateway = gateway;
        this.clock = clock;
        log = new ReceiptLog(folder, clock);
        restore(queues);
    }

    /** An insert's ID ends as that of the gateway which took it, so any gateway knows whom to ask. */
    public static boolean isIssuedBy(UUID gateway, UUID receipt) {
        return (int) gateway.getLeastSignificantBits() == (int) receipt.getLeastSignificantBits();
    }

    /** Makes the insert's ID one of this gateway's, before anything has used it. */
    public void issueId(Insert insert) {
        insert.endIdWith((int) gateway.getLeastSignificantBits());
    }

    public Optional<Receipt> findFor(User user, UUID id) {
        return progressOf(id)
                .filter(progress -> user.sees(progress.table()))
                .map(progress -> progress.receipt().shownTo(user));
    }

    /** Keeps the receipt of an insert that has nothing queued. */
    public void keep(Insert insert, Receipt receipt) {
        track(insert, receipt).ifPresent(progress -> {
            log(progress);
            log.write();
        });
    }

    /** Records the state of a piece that is parked, or that an operator has just rerouted or discarded. */
    public void recordParked(Destination destination, ParkedPiece piece, Receipt.State state, String reason) {
        record(
                destination,
                piece.insert(),
                piece.block(),
                new Receipt.Shard(destination.shard(), piece.rows(), state, 0, reason));
    }

    /** Records a new state of a piece that has left its queue. */
    public void record(Destination destination, UUID insert, int block, Receipt.Shard result) {
        add(insert, new DeliveryProgress.Verdict(destination, block, result, false));
        log.write();
    }

    @Override
    public void close() throws IOException {
        log.close();
    }

    /** Starts to track an insert, if its producer can ask for the receipt later. */
    Optional<DeliveryProgress> track(Insert insert, Receipt receipt) {
        if (!insert.keepsReceipt()) {
            return Optional.empty();
        }
        DeliveryProgress progress = new DeliveryProgress(insert.table().name(), clock.instant(), receipt, false);
        put(progress);
        return Optional.of(progress);
    }

    /** Logs an insert whose pieces have all been appended. It lasts from the next {@link #writeLog}. */
    void log(DeliveryProgress progress) {
        log.add(true, out -> ReceiptCodec.writeAcknowledged(progress, out));
    }

    /** Records a shard's answer. It lasts from the next {@link #writeLog}. */
    void recordOutcome(Destination destination, PackedPiece piece, PieceOutcome outcome) {
        Receipt.Shard result = outcome instanceof PieceOutcome.Refused refused
                ? new Receipt.Shard(
                        destination.shard(),
                        piece.rows(),
                        Receipt.State.PARKED,
                        0,
                        refused.reason().message())
                : Receipt.Shard.of(destination.shard(), piece.rows(), outcome);
        add(
                piece.insert(),
                new DeliveryProgress.Verdict(
                        destination, piece.block(), result, outcome instanceof PieceOutcome.AppliedBefore));
    }

    void writeLog() {
        log.write();
    }

    void expireLog() throws IOException {
        log.expire();
    }

    private void add(UUID insert, DeliveryProgress.Verdict verdict) {
        if (progressOf(insert).filter(progress -> progress.add(verdict)).isPresent()) {
            log.add(false, out -> ReceiptCodec.writeVerdict(insert, verdict, out));
        }
    }

    /** A shard's answer can be logged before its insert, so the answers are applied once all inserts are known. */
    private void restore(List<ShardQueue> queues) throws IOException {
        Map<UUID, ShardQueue> bySource = new HashMap<>();
        queues.forEach(queue -> queue.storedSources().forEach(source -> bySource.put(source, queue)));
        List<Map.Entry<UUID, DeliveryProgress.Verdict>> verdicts = new ArrayList<>();
        ReceiptCodec.Reader reader = new ReceiptCodec.Reader() {
            @Override
            public void acknowledged(
                    TableName table, Instant time, Receipt receipt, List<DeliveryProgress.QueuedPieces> queued) {
                DeliveryProgress progress = new DeliveryProgress(table, time, receipt, true);
                queued.forEach(progress::add);
                put(progress);
            }

            @Override
            public void verdict(UUID insert, DeliveryProgress.Verdict verdict) {
                verdicts.add(Map.entry(insert, verdict.afterRestart()));
            }
        };
        log.replay(chunk -> ReceiptCodec.readAll(chunk, bySource, reader));
        verdicts.forEach(each ->
                Optional.ofNullable(kept.get(each.getKey())).ifPresent(progress -> progress.add(each.getValue())));
        for (ShardQueue queue : queues) {
            for (Outbox outbox : queue.outboxes()) {
                outbox.parked()
                        .list()
                        .forEach(piece -> recordParked(
                                Destination.of(outbox),
                                piece,
                                Receipt.State.PARKED,
                                piece.reason().message()));
            }
        }
    }

    private synchronized void put(DeliveryProgress progress) {
        kept.put(progress.acknowledged().id(), progress);
        Instant oldestKept = progress.time().minus(KEPT_FOR);
        Iterator<DeliveryProgress> oldest = kept.values().iterator();
        while (oldest.next().time().isBefore(oldestKept) || kept.size() > MAX_KEPT) {
            oldest.remove();
        }
    }

    private synchronized Optional<DeliveryProgress> progressOf(UUID id) {
        return Optional.ofNullable(kept.get(id))
                .filter(each -> !each.time().plus(KEPT_FOR).isBefore(clock.instant()));
    }
}
