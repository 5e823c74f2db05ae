package io.shardgate.gateway.delivery.admin;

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
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Empties the queues of a gateway that is shutting down or being retired. */
public final class QueueDrainer {
    private static final Logger LOG = LoggerFactory.getLogger(QueueDrainer.class);

    private final QueueStore queues;
    private final SenderSupervisor senders;
    private final HeldBatches held;

    public QueueDrainer(QueueStore queues, SenderSupervisor senders, HeldBatches held) {
        this.held = held;
        this.queues = queues;
        this.senders = senders;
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

    public synchronized void resume() {
        queues.resume();
    }

    public boolean isRetired() {
        return queues.isRetired();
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
