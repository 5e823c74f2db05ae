package io.shardgate.gateway.delivery;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.QueueRecord;
import io.shardgate.gateway.queue.Queues;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.insert.Insert;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.Receipt;
import io.shardgate.schema.DistributedTable;
import io.shardgate.work.Deadline;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Puts an insert's pieces in their queues, and returns once all are on disk. */
public final class Background {
    private final Queues queues;
    private final Receipts receipts;
    private final Clock clock;

    public Background(Queues queues, Receipts receipts, Clock clock) {
        this.queues = queues;
        this.receipts = receipts;
        this.clock = clock;
    }

    /** Runs all of an insert, so that the table's senders know that more is coming. */
    Receipt whileInserting(DistributedTable table, Supplier<Receipt> insert) {
        return queues.whileInserting(table.name(), insert);
    }

    /** @param epoch that of the weights by which the pieces were routed */
    Receipt enqueue(Insert insert, DistributedTable table, int epoch, PieceSpool spool) {
        List<PieceSpool.Share> shares = spool.byShard();
        List<Receipt.Shard> shards = new ArrayList<>(shares.size());
        long bytes = 0;
        for (PieceSpool.Share share : shares) {
            long rows = 0;
            for (PieceSpool.Entry piece : share.pieces()) {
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
        try (Queues.Room room = queues.reserve(table, bytes)) {
            // All before the first write, so that a queue which accepts nothing leaves nothing in the others.
            List<ShardQueue> targets = new ArrayList<>(shares.size());
            for (PieceSpool.Share share : shares) {
                targets.add(room.queueFor(share.shard(), epoch));
            }
            write(shares, targets, receipts.keep(insert, receipt));
            return receipt;
        } catch (IOException unwritten) {
            throw ShardgateException.of(unwritten);
        }
    }

    private void write(List<PieceSpool.Share> shares, List<ShardQueue> targets, Progress progress) {
        Instant now = clock.instant();
        try {
            CompletableFuture<?>[] syncs = new CompletableFuture<?>[shares.size()];
            for (int i = 0; i < syncs.length; i++) {
                ShardQueue queue = targets.get(i);
                for (PieceSpool.Entry piece : shares.get(i).pieces()) {
                    progress.queued(queue, queue.append(piece.load(), now));
                }
                syncs[i] = queue.sync();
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
