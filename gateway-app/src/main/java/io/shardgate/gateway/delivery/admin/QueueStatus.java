package io.shardgate.gateway.delivery.admin;

import static java.util.stream.Collectors.toMap;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.gateway.queue.parking.BrokenRecordStore;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/**
 * The state of one destination of one queue, under the column names of {@code system.distribution_queue}.
 *
 * @param replica empty if the pieces may go to any replica
 * @param errorCount the failed sends since the last that succeeded, plus the pieces that are parked or in doubt
 * @param dataFiles the pieces that the shard has not committed, including those that are parked or in doubt
 */
public record QueueStatus(
        String database,
        String table,
        int shardNum,
        String replica,
        String dataPath,
        boolean isBlocked,
        long errorCount,
        long dataFiles,
        long dataCompressedBytes,
        long parkedFiles,
        long inDoubtFiles,
        long brokenDataFiles,
        long brokenDataCompressedBytes,
        long oldestAgeSeconds,
        String lastException,
        Instant lastExceptionTime) {

    /**
     * Sums a figure over the queues. A queue's destinations share its pieces, so only the one furthest behind counts.
     */
    public static long total(List<QueueStatus> statuses, ToLongFunction<QueueStatus> figure) {
        return statuses.stream().collect(toMap(QueueStatus::dataPath, figure::applyAsLong, Long::max)).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    public TableName tableName() {
        return new TableName(database, table);
    }

    QueueStatus shownTo(User user) {
        return new QueueStatus(
                database,
                table,
                shardNum,
                replica,
                dataPath,
                isBlocked,
                errorCount,
                dataFiles,
                dataCompressedBytes,
                parkedFiles,
                inDoubtFiles,
                brokenDataFiles,
                brokenDataCompressedBytes,
                oldestAgeSeconds,
                ViewFailures.shownTo(user, lastException),
                lastExceptionTime);
    }

    static QueueStatus of(QueueSender sender, boolean isStopped, Instant now) {
        Outbox outbox = sender.outbox();
        QueueKey key = outbox.queue().key();
        // The cursor is read first, so that a piece which is being parked is counted twice and not missed.
        long unsent = outbox.unsentRecords();
        long unsentBytes = outbox.unsentBytes();
        List<ParkedPiece> parked = outbox.parked().list();
        QueueSender.FailureState failures = sender.failureState();
        QueueSender.FailureState shown = parked.stream()
                .max(Comparator.comparing(ParkedPiece::refusedAt))
                .filter(latest -> failures.failures() == 0)
                .map(latest -> new QueueSender.FailureState(0, latest.reason().describe(), latest.refusedAt()))
                .orElse(failures);
        Instant oldest = Stream.concat(
                        oldestUnsent(outbox).stream(), parked.stream().map(ParkedPiece::queuedAt))
                .min(Comparator.naturalOrder())
                .orElse(now);
        BrokenRecordStore.Count broken = outbox.queue().brokenCount();
        return new QueueStatus(
                key.table().database(),
                key.table().table(),
                key.shard(),
                outbox.replica(),
                outbox.queue().folder().toString(),
                isStopped,
                (long) failures.failures() + parked.size(),
                unsent + parked.size(),
                unsentBytes + outbox.parkedBytes(),
                parked.size(),
                0,
                broken.files(),
                broken.bytes(),
                Math.max(0, Duration.between(oldest, now).toSeconds()),
                shown.reason(),
                shown.time());
    }

    /** The row for held batches that belong to no queue. */
    static QueueStatus empty(HeldBatches.Summary batch) {
        TableName table = batch.table();
        Destination to = batch.destination();
        String path = batch.folder().toString();
        return new QueueStatus(
                table.database(),
                table.table(),
                to.shard(),
                to.replica(),
                path,
                false,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                0,
                "",
                Instant.EPOCH);
    }

    QueueStatus with(HeldBatches.Summary batch, Instant now) {
        boolean isFailing = errorCount > parkedFiles + inDoubtFiles;
        return new QueueStatus(
                database,
                table,
                shardNum,
                replica,
                dataPath,
                isBlocked,
                errorCount + batch.pieces(),
                dataFiles + batch.pieces(),
                dataCompressedBytes + batch.bytes(),
                parkedFiles + (batch.isInDoubt() ? 0 : batch.pieces()),
                inDoubtFiles + (batch.isInDoubt() ? batch.pieces() : 0),
                brokenDataFiles,
                brokenDataCompressedBytes,
                Math.max(
                        oldestAgeSeconds,
                        Duration.between(batch.sealedAt(), now).toSeconds()),
                isFailing ? lastException : batch.reason().describe(),
                isFailing ? lastExceptionTime : batch.heldAt());
    }

    private static Optional<Instant> oldestUnsent(Outbox outbox) {
        try {
            return outbox.oldestUnsent();
        } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
        }
    }
}
