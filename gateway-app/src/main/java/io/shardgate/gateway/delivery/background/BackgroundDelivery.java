package io.shardgate.gateway.delivery.background;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.DistributedTable;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Delivers a background insert: appends its pieces to the disk queues, and returns once they are fsynced. The producer
 * is acknowledged only after that, and a {@link QueueSender} sends the pieces to their shards later.
 */
public final class BackgroundDelivery {
    private final QueueStore queues;
    private final ReceiptStore receipts;
    private final Clock clock;

    public BackgroundDelivery(QueueStore queues, ReceiptStore receipts, Clock clock) {
        this.queues = queues;
        this.receipts = receipts;
        this.clock = clock;
    }

    /** Runs a whole insert, from parsing to fsync, while the table's senders are told that more pieces are coming. */
    public Receipt whileInserting(DistributedTable table, Supplier<Receipt> insert) {
        return queues.whileInserting(table.name(), insert);
    }

    /**
     * Queues the insert's pieces durably, and returns the receipt that acknowledges them.
     *
     * @param epoch the epoch of the weights by which the pieces were routed
     */
    public Receipt enqueue(Insert insert, DistributedTable table, int epoch, PieceSpool spool) {
        List<PieceSpool.ShardPieces> byShard = spool.byShard();
        List<Receipt.Shard> shards = new ArrayList<>(byShard.size());
        long bytes = 0;
        for (PieceSpool.ShardPieces shardPieces : byShard) {
            long rows = 0;
            for (PieceSpool.SpooledPiece piece : shardPieces.pieces()) {
                rows += piece.rows();
                bytes += piece.bytes() + QueueRecord.HEADER_BYTES;
            }
            shards.add(new Receipt.Shard(shardPieces.shard(), rows, Receipt.State.QUEUED, 0, ""));
        }
        Receipt receipt = insert.receipt(shards);
        if (byShard.isEmpty()) {
            receipts.keep(insert, receipt);
            return receipt;
        }
        try (QueueStore.Reservation reservation = queues.reserve(table, bytes)) {
            long namedSince =
                    insert.schema().history().namesOf(table.localTable()).since();
            // Every queue is opened before the first write, so that a failed queue leaves no rows in the others.
            List<ShardQueue> targets = new ArrayList<>(byShard.size());
            for (PieceSpool.ShardPieces shardPieces : byShard) {
                targets.add(reservation.queueFor(shardPieces.shard(), epoch, namedSince));
            }
            appendAndAwaitFsync(
                    byShard, targets, receipts.track(insert, receipt).orElse(null));
            return receipt;
        } catch (IOException unwritten) {
            throw ShardgateException.of(unwritten);
        }
    }

    /** The acknowledgement waits here, until every queue has fsynced the insert's pieces. */
    private void appendAndAwaitFsync(
            List<PieceSpool.ShardPieces> byShard, List<ShardQueue> targets, @Nullable DeliveryProgress progress) {
        Instant now = clock.instant();
        try {
            CompletableFuture<?>[] syncs = new CompletableFuture<?>[byShard.size()];
            for (int i = 0; i < syncs.length; i++) {
                ShardQueue queue = targets.get(i);
                List<PieceSpool.SpooledPiece> pieces = byShard.get(i).pieces();
                long last = 0;
                for (PieceSpool.SpooledPiece piece : pieces) {
                    last = queue.append(piece.load(), now);
                }
                if (progress != null) {
                    progress.add(new DeliveryProgress.QueuedPieces(
                            queue.key().shard(), queue, queue.source(), last, pieces.size()));
                }
                syncs[i] = queue.requestFsync();
            }
            if (progress != null) {
                receipts.log(progress);
            }
            queues.awaitFsyncs(CompletableFuture.allOf(syncs).thenApply(all -> true));
            receipts.writeLog();
        } catch (IOException | ShardgateException failure) {
            throw ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                    "Some of the rows may be queued and some not; a retry completes the insert. "
                            + ShardgateException.of(failure).message(),
                    failure);
        }
    }
}
