package io.shardgate.gateway.delivery.background;

import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.insert.Receipt;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tracks the delivery of one background insert, and builds its current receipt from the shards' answers. */
final class DeliveryProgress {
    private static final String ANSWER_LOST =
            "The rows have left the queue, but the gateway has lost the shard's answer in a crash";

    private final TableName table;
    private final Instant time;
    private final Receipt acknowledged;
    private final boolean isOfEarlierRun;
    private final List<QueuedPieces> queued = new ArrayList<>(0);
    private final List<Verdict> verdicts = new ArrayList<>(0);

    /**
     * How many of the insert's pieces one queue got, and the record number of the last.
     *
     * @param queue null if it had delivered and freed them before this run began
     */
    record QueuedPieces(int shard, @Nullable ShardQueue queue, UUID source, long lastNumber, int pieces) {}

    /**
     * One destination's answer for one piece.
     *
     * @param isRepeat whether the shard said only that it had applied the piece before
     */
    record Verdict(Destination destination, int block, Receipt.Shard result, boolean isRepeat) {
        /**
         * A piece may have stopped waiting for an operator without the log having heard of it. So an earlier run's word
         * does not count, and the pieces that still wait say so again as the gateway starts.
         */
        Verdict afterRestart() {
            return result.state() == Receipt.State.PARKED || result.state() == Receipt.State.IN_DOUBT
                    ? new Verdict(destination, block, unknown(result), false)
                    : this;
        }

        private boolean isFor(Verdict other) {
            return block == other.block && destination.equals(other.destination);
        }

        private boolean isCommitted() {
            return result.state().isCommitted() || result.state() == Receipt.State.CONFLICT;
        }
    }

    DeliveryProgress(TableName table, Instant time, Receipt acknowledged, boolean isOfEarlierRun) {
        this.table = table;
        this.time = time;
        this.acknowledged = acknowledged;
        this.isOfEarlierRun = isOfEarlierRun;
    }

    TableName table() {
        return table;
    }

    Instant time() {
        return time;
    }

    Receipt acknowledged() {
        return acknowledged;
    }

    synchronized List<QueuedPieces> queued() {
        return List.copyOf(queued);
    }

    synchronized void add(QueuedPieces pieces) {
        queued.add(pieces);
    }

    /** Replaces the destination's earlier answer for the piece, and returns whether that has changed anything. */
    synchronized boolean add(Verdict verdict) {
        for (int i = 0; i < verdicts.size(); i++) {
            Verdict earlier = verdicts.get(i);
            if (earlier.isFor(verdict)) {
                // A resend learns less than the first answer told.
                boolean isNews = !earlier.equals(verdict) && !(verdict.isRepeat() && earlier.isCommitted());
                verdicts.set(i, isNews ? verdict : earlier);
                return isNews;
            }
        }
        return verdicts.add(verdict);
    }

    synchronized Receipt receipt() {
        return acknowledged.withShards(
                acknowledged.shards().stream().map(this::currentState).toList());
    }

    private Receipt.Shard currentState(Receipt.Shard shard) {
        QueuedPieces inQueue = queued.stream()
                .filter(each -> each.shard() == shard.shard())
                .findAny()
                .orElse(null);
        if (inQueue == null || (inQueue.queue() != null && !inQueue.queue().hasPassed(inQueue.lastNumber() + 1))) {
            return shard;
        }
        Map<Integer, List<Verdict>> byPiece = verdicts.stream()
                .filter(verdict -> verdict.destination().shard() == shard.shard())
                .collect(Collectors.groupingBy(Verdict::block));
        if (byPiece.size() < inQueue.pieces()) {
            return isOfEarlierRun
                            && (inQueue.queue() == null
                                    || inQueue.queue().brokenCount().files() == 0)
                    ? unknown(shard)
                    : new Receipt.Shard(
                            shard.shard(),
                            shard.rows(),
                            isOfEarlierRun ? Receipt.State.UNKNOWN : Receipt.State.FAILED,
                            0,
                            "A record was damaged on disk, and is in broken/");
        }
        return byPiece.values().stream()
                .map(DeliveryProgress::ofPiece)
                .reduce(Receipt.Shard::plus)
                .orElse(shard);
    }

    /** Returns the worst of the destinations' answers. A first answer outranks a repeat, which carries no row counts. */
    private static Receipt.Shard ofPiece(List<Verdict> answers) {
        return Collections.max(
                        answers,
                        Comparator.comparing((Verdict verdict) -> !verdict.isRepeat())
                                .thenComparing(verdict -> verdict.result().state()))
                .result();
    }

    private static Receipt.Shard unknown(Receipt.Shard shard) {
        return new Receipt.Shard(shard.shard(), shard.rows(), Receipt.State.UNKNOWN, 0, ANSWER_LOST);
    }
}
