package io.shardgate.gateway.delivery.background;

import io.shardgate.concurrent.Deadline;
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

/** Puts an insert's pieces in their queues, and returns once all are on disk. */
public final class BackgroundDelivery {
    private final QueueStore queues;
    private final ReceiptStore receipts;
    private final Clock clock;

    public BackgroundDelivery(QueueStore queues, ReceiptStore receipts, Clock clock) {
        this.queues = queues;
        this.receipts = receipts;
        this.clock = clock;
    }

    /** Runs all of an insert, so that the table's senders know that more is coming. */
    public Receipt whileInserting(DistributedTable table, Supplier<Receipt> insert) {
        return queues.whileInserting(table.name(), insert);
    }

    /** @param epoch that of the weights by which the pieces were routed */
    public Receipt enqueue(Insert insert, DistributedTable table, int epoch, PieceSpool spool) {
        List<PieceSpool.ShardPieces> shares = spool.byShard();
        List<Receipt.Shard> shards = new ArrayList<>(shares.size());
        long bytes = 0;
        for (PieceSpool.ShardPieces share : shares) {
            long rows = 0;
            for (PieceSpool.SpooledPiece piece : share.pieces()) {
                rows += piece.rows();
                bytes += piece.bytes() + QueueRecord.HEAD_BYTES;
            }
            shards.add(new Receipt.Shard(share.shard(), rows, Receipt.State.QUEUED, 0, ""));
        }
        Receipt receipt = insert.receipt(shards);
        if (shares.isEmpty()) {
            receipts.keep(insert, receipt);
            return receipt;
        }
        try (QueueStore.Reservation reservation = queues.reserve(table, bytes)) {
            // All before the first write, so that a queue which accepts nothing leaves nothing in the others.
            List<ShardQueue> targets = new ArrayList<>(shares.size());
            for (PieceSpool.ShardPieces share : shares) {
                targets.add(reservation.queueFor(share.shard(), epoch));
            }
            appendAndAwaitFsync(shares, targets, receipts.keep(insert, receipt));
            return receipt;
        } catch (IOException unwritten) {
            throw ShardgateException.of(unwritten);
        }
    }

    private void appendAndAwaitFsync(
            List<PieceSpool.ShardPieces> shares, List<ShardQueue> targets, DeliveryProgress progress) {
        Instant now = clock.instant();
        try {
            CompletableFuture<?>[] syncs = new CompletableFuture<?>[shares.size()];
            for (int i = 0; i < syncs.length; i++) {
                ShardQueue queue = targets.get(i);
                for (PieceSpool.SpooledPiece piece : shares.get(i).pieces()) {
                    progress.queued(queue, queue.append(piece.load(), now));
                }
                syncs[i] = queue.fsync();
            }
            Deadline.NEVER.await(CompletableFuture.allOf(syncs).thenApply(all -> true));
        } catch (IOException | ShardgateException failure) {
            throw ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(
                    "Some of the rows may be queued and some not; a retry completes the insert. "
                            + ShardgateException.of(failure).message(),
                    failure);
        }
    }
}
