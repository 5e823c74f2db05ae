package io.shardgate.gateway.delivery.admin;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.background.QueueSender;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Empties a gateway's queues: all of them when it shuts down or retires, and some when a statement needs their rows. */
public final class QueueDrainer {
    private static final Logger LOG = LoggerFactory.getLogger(QueueDrainer.class);

    /** How long a disk may take to fsync the queues, so that their delivered rows can be deleted. */
    private static final Duration ERASE_TIMEOUT = Duration.ofSeconds(30);

    private final QueueStore queues;
    private final SenderSupervisor senders;
    private final HeldBatches held;

    public QueueDrainer(QueueStore queues, SenderSupervisor senders, HeldBatches held) {
        this.held = held;
        this.queues = queues;
        this.senders = senders;
    }

    /**
     * Delivers the rows that are queued or parked for these local tables now. Inserts go on, and are not waited for.
     *
     * @param erases whether the delivered rows' bytes are then removed from the queues' files and the journal
     * @return the reasons why some of the rows are not stored or not removed, if there are any
     */
    public List<String> deliver(Set<TableName> localTables, boolean erases) throws IOException {
        Predicate<ShardQueue> isMeant =
                queue -> localTables.contains(queue.key().localTable());
        boolean hasParked = queues.all().stream()
                .filter(isMeant)
                .flatMap(queue -> queue.outboxes().stream())
                .anyMatch(outbox -> outbox.parkedBytes() > 0);
        List<String> failures = deliver(isMeant, erases);
        // An operator's replay may have moved a parked piece to the end of a queue meanwhile.
        return hasParked && failures.isEmpty() ? deliver(isMeant, erases) : failures;
    }

    /**
     * Sends as much as the shards take within the timeout, except where an operator has stopped sends. The rest stays
     * on disk.
     */
    public void drainFor(Duration timeout) {
        Deadline deadline = Deadline.after(timeout);
        List<QueueSender> busy = senders.all().stream()
                .filter(sender -> sender.outbox().unsentRecords() > 0)
                .filter(sender ->
                        !senders.areStopped(sender.outbox().queue().key().table()))
                .toList();
        for (Future<Boolean> flush : flush(busy)) {
            try {
                deadline.await(flush);
            } catch (ShardgateException failure) {
                LOG.debug("A queue did not drain, and its sender has said why", failure);
            }
        }
        eraseDelivered();
        long pieces = senders.all().stream()
                .map(QueueSender::outbox)
                .collect(toMap(
                        Outbox::queue,
                        outbox ->
                                outbox.unsentRecords() + outbox.parked().list().size(),
                        Long::max))
                .values()
                .stream()
                .mapToLong(Long::longValue)
                .sum();
        if (pieces > 0) {
            LOG.warn("{} acknowledged pieces stay queued until a gateway starts on this data folder", pieces);
        }
    }

    /**
     * Stops queueing inserts and delivers everything, so that the data folder holds no row. If something cannot be
     * delivered, the gateway accepts inserts again and this throws the reason.
     */
    public synchronized void retire() {
        try {
            queues.retire();
            List<QueueSender> all = senders.all();
            QueueAdmin.awaitAll(flush(all));
            all.forEach(QueueDrainer::checkIsEmpty);
            checkNothingIsHeld();
            LOG.info("This gateway is retired: its queues are empty, and it takes no more");
        } catch (RuntimeException failure) {
            queues.resume();
            throw failure;
        }
    }

    /** Whether no acknowledged row is left here: none is queued, parked or held. */
    public boolean holdsNoRows() {
        return queues.all().stream().allMatch(ShardQueue::isEmpty)
                && held.list().isEmpty()
                && held.oldestUnsettled().isEmpty();
    }

    public synchronized void resume() {
        queues.resume();
    }

    public boolean isRetired() {
        return queues.isRetired();
    }

    private List<String> deliver(Predicate<ShardQueue> isMeant, boolean erases) throws IOException {
        List<ShardQueue> meant = queues.all().stream().filter(isMeant).toList();
        if (erases) {
            // A file is deleted only as a whole, so later rows must go to another.
            sealAll(meant);
        }
        Map<ShardQueue, Long> ends = new LinkedHashMap<>();
        meant.forEach(queue -> ends.put(queue, queue.endNumber()));
        List<String> failures = new ArrayList<>();
        Map<QueueSender, Future<Boolean>> flushes = new LinkedHashMap<>();
        for (QueueSender sender : senders.all()) {
            Outbox outbox = sender.outbox();
            Long end = ends.get(outbox.queue());
            if (end == null || hasDelivered(outbox, end)) {
                continue;
            }
            if (senders.areStopped(outbox.queue().key().table())) {
                failures.add(describe(outbox.queue()) + " wait, because their sends are stopped."
                        + " Run SYSTEM START DISTRIBUTED SENDS");
            } else {
                flushes.put(sender, sender.flush(end));
            }
        }
        flushes.forEach((sender, flush) -> {
            try {
                Deadline.NEVER.await(flush);
            } catch (ShardgateException failure) {
                // The sender of a queue that has become empty may have been closed meanwhile.
                if (!hasDelivered(
                        sender.outbox(), requireNonNull(ends.get(sender.outbox().queue())))) {
                    failures.add(describe(sender.outbox().queue()) + " cannot be sent: " + failure.message());
                }
            }
        });
        if (failures.isEmpty()) {
            ends.forEach((queue, end) -> undelivered(queue, end).ifPresent(failures::add));
        }
        if (erases && failures.isEmpty()) {
            for (ShardQueue queue : meant) {
                queue.free();
            }
            if (Deadline.after(ERASE_TIMEOUT).await(queues.eraseJournal()).isEmpty()) {
                failures.add("the queues' journal cannot be deleted, because a queue's disk fails");
            }
        }
        return failures;
    }

    /** A piece is parked before the cursor passes it, so the cursor is read first. */
    private static boolean hasDelivered(Outbox outbox, long end) {
        return outbox.hasPassed(end) && outbox.parked().lowestNumber() >= end;
    }

    /** Says why a queue that has been flushed still holds records below this number, if it does. */
    private static Optional<String> undelivered(ShardQueue queue, long end) {
        if (!queue.hasPassed(end) && !queue.isEmpty()) {
            return Optional.of(describe(queue) + " have no replica to go to");
        }
        return queue.outboxes().stream()
                .flatMap(outbox -> outbox.parked().list().stream())
                .filter(piece -> piece.number() < end)
                .findFirst()
                .map(piece ->
                        describe(queue) + " are parked. Replay or discard them at /api/v1/parked. The shard says: "
                                + piece.reason().message());
    }

    private static String describe(ShardQueue queue) {
        return "rows of " + queue.key().table() + " for shard " + queue.key().shard();
    }

    private void sealAll(List<ShardQueue> some) {
        Deadline deadline = Deadline.after(ERASE_TIMEOUT);
        Map<ShardQueue, Future<Boolean>> seals = new LinkedHashMap<>();
        some.forEach(queue -> seals.put(queue, queue.seal()));
        seals.forEach((queue, seal) -> {
            try {
                if (deadline.await(seal).isEmpty()) {
                    throw ErrorCode.TIMEOUT_EXCEEDED.exception("The disk under " + queue.folder() + " does not answer");
                }
            } catch (ShardgateException failure) {
                // A queue that has been removed meanwhile has no files left.
                if (queues.of(queue.key().table()).contains(queue)) {
                    throw failure;
                }
            }
        });
    }

    /** No drain waits for a gateway that has left with empty queues, so it must leave no rows behind in its files. */
    private void eraseDelivered() {
        try {
            sealAll(queues.all());
            for (ShardQueue queue : queues.all()) {
                queue.free();
            }
        } catch (IOException | ShardgateException failure) {
            LOG.warn("Delivered rows stay in the queues' files until the next start: {}", failure.toString());
        }
    }

    private static List<Future<Boolean>> flush(List<QueueSender> some) {
        return some.stream()
                .map(sender -> sender.flush(sender.outbox().queue().endNumber()))
                .toList();
    }

    private void checkNothingIsHeld() {
        if (!held.list().isEmpty() || held.oldestUnsettled().isPresent()) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("This gateway has batches that are unsettled, parked or in doubt. Deal with them before"
                            + " it retires")
                    .withKind(ErrorKind.CONFLICT);
        }
    }

    private static void checkIsEmpty(QueueSender sender) {
        int parked = sender.outbox().parked().list().size();
        long broken = sender.outbox().queue().brokenCount().files();
        if (parked > 0 || broken > 0) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception(sender + " holds " + parked + " parked and " + broken
                            + " damaged pieces. Deal with them before this gateway retires")
                    .withKind(ErrorKind.CONFLICT);
        }
    }
}
