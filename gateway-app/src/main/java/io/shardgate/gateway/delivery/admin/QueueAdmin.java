package io.shardgate.gateway.delivery.admin;

import static java.util.stream.Collectors.toSet;

import io.shardgate.auth.User;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.sql.ast.TableName;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;

/** The status and the flush of this gateway's own queues. {@link AllQueues} has those of all gateways. */
public final class QueueAdmin {
    private final SenderSupervisor senders;
    private final HeldBatches held;

    private final Clock clock;

    public QueueAdmin(SenderSupervisor senders, HeldBatches held, Clock clock) {
        this.held = held;
        this.senders = senders;

        this.clock = clock;
    }

    public List<QueueStatus> statuses() {
        Instant now = clock.instant();
        List<QueueSender> all = senders.all();
        List<QueueStatus> ofSenders = all.stream()
                .map(sender -> QueueStatus.of(
                        sender, senders.areStopped(sender.outbox().queue().key().table()), now))
                .toList();
        return HeldBatchStatuses.addTo(all, ofSenders, held, now);
    }

    /**
     * Returns once the shards have committed all that was queued, even if sends are stopped. Otherwise it throws the
     * reason.
     */
    public void flush(TableName table) {
        List<QueueSender> own = sendersOf(table);
        Set<TableName> localTables = own.stream()
                .map(sender -> sender.outbox().queue().key().localTable())
                .collect(toSet());
        try {
            held.retry(localTables::contains);
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
        List<Future<Boolean>> flushes = own.stream()
                .map(sender -> sender.flush(sender.outbox().queue().endNumber()))
                .toList();
        awaitAll(flushes);
        for (QueueSender sender : own) {
            List<ParkedPiece> parked = sender.outbox().parked().list();
            if (!parked.isEmpty()) {
                ShardgateException reason = parked.get(0).reason();
                throw reason.withMessage(
                        "Shard " + sender.outbox().queue().key().shard() + " refuses " + parked.size()
                                + " of the pieces of " + table + ", which stay parked: " + reason.message());
            }
        }
        for (HeldBatches.HeldBatch each : held.list()) {
            HeldBatches.Summary batch = each.summary();
            if (localTables.contains(batch.table())) {
                throw batch.reason()
                        .withMessage("The batch " + batch.id() + " of " + table + " is "
                                + (batch.isInDoubt() ? "in doubt" : "parked") + ": "
                                + batch.reason().message());
            }
        }
    }

    public List<QueueStatus> statusesFor(User user) {
        return statuses().stream()
                .filter(status -> user.sees(status.tableName()))
                .map(status -> status.shownTo(user))
                .toList();
    }

    boolean hasQueue(TableName table) {
        return !sendersOf(table).isEmpty();
    }

    SystemTable table() {
        return SystemTable.perUser("distribution_queue", this::statusesFor)
                .table(QueueStatus::tableName)
                .text("data_path", QueueStatus::dataPath)
                .flag("is_blocked", QueueStatus::isBlocked)
                .number("error_count", QueueStatus::errorCount)
                .number("data_files", QueueStatus::dataFiles)
                .number("data_compressed_bytes", QueueStatus::dataCompressedBytes)
                .number("broken_data_files", QueueStatus::brokenDataFiles)
                .number("broken_data_compressed_bytes", QueueStatus::brokenDataCompressedBytes)
                .text("last_exception", QueueStatus::lastException)
                .time("last_exception_time", QueueStatus::lastExceptionTime)
                .number("shard_num", SimpleType.UINT32, QueueStatus::shardNum)
                .text("replica", QueueStatus::replica)
                .number("parked_files", QueueStatus::parkedFiles)
                .number("oldest_age_seconds", QueueStatus::oldestAgeSeconds)
                .number("in_doubt_files", QueueStatus::inDoubtFiles)
                .build();
    }

    /**
     * Waits for every flush, so that one dead shard does not hold back the others' rows, and then throws the first
     * failure.
     */
    static void awaitAll(List<Future<Boolean>> flushes) {
        ShardgateException first = null;
        for (Future<Boolean> flush : flushes) {
            try {
                Deadline.NEVER.await(flush);
            } catch (ShardgateException failure) {
                first = first == null ? failure : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }

    private List<QueueSender> sendersOf(TableName table) {
        return senders.all().stream()
                .filter(sender -> sender.outbox().queue().key().table().equals(table))
                .toList();
    }
}
