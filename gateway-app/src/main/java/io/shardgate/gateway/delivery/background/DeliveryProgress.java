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

/** How far one insert's queued pieces have got. */
final class DeliveryProgress {
    private final Receipt acknowledged;
    private final List<QueuedPieces> shares = new ArrayList<>(0);
    private final List<Verdict> verdicts = new ArrayList<>(0);

    /** The insert's records in one queue, the last of them with this number. */
    private record QueuedPieces(ShardQueue queue, long lastNumber, int pieces) {}

    /** @param isRepeat whether the shard only said that it had decided the piece before */
    record Verdict(Destination destination, int block, Receipt.Shard result, boolean isRepeat) {}

    DeliveryProgress(Receipt acknowledged) {
        this.acknowledged = acknowledged;
    }

    /** One queue's records are reported together. */
    synchronized void queued(ShardQueue queue, long number) {
        boolean continues =
                !shares.isEmpty() && shares.get(shares.size() - 1).queue().equals(queue);
        shares.add(new QueuedPieces(
                queue, number, continues ? shares.remove(shares.size() - 1).pieces() + 1 : 1));
    }

    synchronized void add(Verdict verdict) {
        verdicts.add(verdict);
    }

    synchronized Receipt receipt() {
        return acknowledged.withShards(
                acknowledged.shards().stream().map(this::now).toList());
    }

    private Receipt.Shard now(Receipt.Shard shard) {
        QueuedPieces share = shares.stream()
                .filter(each -> each.queue().key().shard() == shard.shard())
                .findAny()
                .orElse(null);
        if (share == null || !share.queue().hasPassed(share.lastNumber() + 1)) {
            return shard;
        }
        Map<Integer, Map<Destination, Verdict>> latest = new HashMap<>();
        for (Verdict verdict : verdicts) {
            if (verdict.destination().shard() == shard.shard()) {
                latest.computeIfAbsent(verdict.block(), block -> new HashMap<>())
                        .put(verdict.destination(), verdict);
            }
        }
        if (latest.size() < share.pieces()) {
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

    /** The worst of the destinations' verdicts, preferring those that tell what happened. */
    private static Receipt.Shard ofPiece(Map<Destination, Verdict> byDestination) {
        return Collections.max(
                        byDestination.values(),
                        Comparator.comparing((Verdict verdict) -> !verdict.isRepeat())
                                .thenComparing(verdict -> verdict.result().state()))
                .result();
    }
}
