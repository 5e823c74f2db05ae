package io.shardgate.gateway.delivery.background;

import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.insert.Receipt;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Tracks the delivery of one background insert, and builds its current receipt from the shards' answers. */
final class DeliveryProgress {
    private final Receipt acknowledged;
    private final List<QueuedPieces> queued = new ArrayList<>(0);
    private final List<Verdict> verdicts = new ArrayList<>(0);

    /** How many of the insert's pieces one queue holds, and the record number of the last. */
    private record QueuedPieces(ShardQueue queue, long lastNumber, int pieces) {}

    /**
     * One destination's answer for one piece.
     *
     * @param isRepeat whether the shard said only that it had applied the piece before
     */
    record Verdict(Destination destination, int block, Receipt.Shard result, boolean isRepeat) {}

    DeliveryProgress(Receipt acknowledged) {
        this.acknowledged = acknowledged;
    }

    /** Notes a queued piece. The caller must report all pieces of one queue before those of the next. */
    synchronized void queued(ShardQueue queue, long number) {
        boolean continues =
                !queued.isEmpty() && queued.get(queued.size() - 1).queue().equals(queue);
        queued.add(new QueuedPieces(
                queue, number, continues ? queued.remove(queued.size() - 1).pieces() + 1 : 1));
    }

    synchronized void add(Verdict verdict) {
        verdicts.add(verdict);
    }

    synchronized Receipt receipt() {
        return acknowledged.withShards(
                acknowledged.shards().stream().map(this::currentState).toList());
    }

    private Receipt.Shard currentState(Receipt.Shard shard) {
        QueuedPieces inQueue = queued.stream()
                .filter(each -> each.queue().key().shard() == shard.shard())
                .findAny()
                .orElse(null);
        if (inQueue == null || !inQueue.queue().hasPassed(inQueue.lastNumber() + 1)) {
            return shard;
        }
        Map<Integer, Map<Destination, Verdict>> latest = new HashMap<>();
        for (Verdict verdict : verdicts) {
            if (verdict.destination().shard() == shard.shard()) {
                latest.computeIfAbsent(verdict.block(), block -> new HashMap<>())
                        .put(verdict.destination(), verdict);
            }
        }
        if (latest.size() < inQueue.pieces()) {
            return new Receipt.Shard(
                    shard.shard(),
                    shard.rows(),
                    Receipt.State.FAILED,
                    0,
                    "A record was damaged on disk, and is in broken/");
        }
        return latest.values().stream()
                .map(DeliveryProgress::ofPiece)
                .reduce(Receipt.Shard::plus)
                .orElse(shard);
    }

    /**
     * Returns the worst of the destinations' answers. A first answer outranks a repeat, which carries no row counts.
     */
    private static Receipt.Shard ofPiece(Map<Destination, Verdict> byDestination) {
        return Collections.max(
                        byDestination.values(),
                        Comparator.comparing((Verdict verdict) -> !verdict.isRepeat())
                                .thenComparing(verdict -> verdict.result().state()))
                .result();
    }
}
