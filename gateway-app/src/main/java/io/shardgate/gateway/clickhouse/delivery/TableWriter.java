package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.block.Block;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.gateway.clickhouse.delivery.seal.HeldSeal;
import io.shardgate.gateway.clickhouse.delivery.seal.Seal;
import io.shardgate.gateway.clickhouse.delivery.seal.SealFolder;
import io.shardgate.gateway.clickhouse.delivery.seal.SealJournal;
import io.shardgate.gateway.clickhouse.delivery.seal.SealedRows;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one table at one destination, for all sources in turn. So it has at most one unsettled seal, and this
 * gateway's own inserts never push that seal's ID out of the window. A background job settles a seal whose source has
 * stopped asking, as a foreground insert does at its timeout and every source does at a restart.
 */
final class TableWriter implements AutoCloseable {
    private static final Duration CHECK_PERIOD = Duration.ofSeconds(1);
    private static final Duration PARKED_RETRY_PERIOD = Duration.ofSeconds(30);

    private final BatchSealer.Parts parts;
    private final BackgroundJob job;

    private final Queue<Object> waiting = new ArrayDeque<>();

    private volatile boolean isJobScheduled;
    private boolean wasUsed;
    private Deadline nextParkedRetry = Deadline.after(Duration.ZERO);
    private volatile @Nullable Instant unsettledSince;

    private interface Action {
        void run() throws IOException;
    }

    TableWriter(SealFolder folder, ClickHouseWriter.Dependencies shared, Scheduler scheduler) throws IOException {
        SealJournal journal = new SealJournal(folder, shared.clock().instant());
        InsertSender sender = shared.senders().to(folder.destination(), folder.table());
        Claims claims = new Claims(shared.retries(), shared.catalog(), shared.clock());
        HeldSeals held = new HeldSeals(folder, journal, sender, claims, shared.receipts());
        parts = new BatchSealer.Parts(
                folder,
                journal,
                sender,
                new SealSettler(journal, sender, held, claims),
                held,
                new ServerSchemas(shared.catalog()),
                shared.retries(),
                shared.clock());
        unsettledSince = journal.seal().map(Seal::sealedAt).orElse(null);
        job = new BackgroundJob("Settling " + folder.path(), scheduler, this::step);
    }

    /** Takes up what the last run has left. */
    void resume() {
        if (!isAtRest()) {
            job.wake();
        }
    }

    TableName table() {
        return parts.folder().table();
    }

    private boolean isAtRest() {
        return unsettledSince == null && parts.held().list().isEmpty();
    }

    Optional<Instant> unsettledSince() {
        return Optional.ofNullable(unsettledSince);
    }

    void send(UUID source, long floor, List<BatchSealer.Entry> entries) throws IOException {
        useInTurn(() -> new BatchSealer(parts, source, entries).run(floor));
    }

    /** Tries at once to store the unsettled seal and the parked ones. */
    void retry() throws IOException {
        if (!isAtRest()) {
            useInTurn(() -> {
                parts.settler().skipPause();
                parts.settler().settle();
                parts.held().retryParked();
            });
        }
    }

    List<HeldBatches.HeldBatch> held() {
        return parts.held().list().stream()
                .<HeldBatches.HeldBatch>map(Held::new)
                .toList();
    }

    @Override
    public void close() throws IOException {
        job.close();
        inTurn(parts.journal()::tidy);
    }

    private Duration step() throws IOException {
        inTurn(() -> {
            isJobScheduled = true;
            if (parts.settler().settle().isEmpty() && !wasUsed) {
                // Without this fsync, a power failure long after a batch was stored could put it in doubt.
                parts.journal().tidy();
                isJobScheduled = !parts.held().parked().isEmpty();
            }
            wasUsed = false;
            if (nextParkedRetry.hasPassed()) {
                nextParkedRetry = Deadline.after(PARKED_RETRY_PERIOD);
                parts.held().retryParked();
            }
        });
        return isJobScheduled ? CHECK_PERIOD : BackgroundJob.UNTIL_WOKEN;
    }

    private void useInTurn(Action action) throws IOException {
        inTurn(() -> {
            wasUsed = true;
            if (!isJobScheduled) {
                isJobScheduled = true;
                job.wake();
            }
            action.run();
        });
    }

    /** Callers wait in order and through a {@link Deadline}, not for a lock, which the simulation cannot schedule. */
    private void inTurn(Action action) throws IOException {
        Object ticket = new Object();
        try {
            synchronized (this) {
                waiting.add(ticket);
                Deadline.NEVER.await(this, () -> ticket.equals(waiting.peek()));
            }
            try {
                action.run();
            } finally {
                unsettledSince = parts.journal().seal().map(Seal::sealedAt).orElse(null);
            }
        } finally {
            synchronized (this) {
                waiting.remove(ticket);
                notifyAll();
            }
        }
    }

    /** A held seal as an operator sees it. Each action looks it up again, since another may have come first. */
    private final class Held implements HeldBatches.HeldBatch {
        private final HeldSeal listed;

        Held(HeldSeal listed) {
            this.listed = listed;
        }

        @Override
        public HeldBatches.Summary summary() {
            Seal seal = listed.seal();
            return new HeldBatches.Summary(
                    seal.token(),
                    parts.folder().path(),
                    parts.folder().destination(),
                    parts.folder().table(),
                    listed.state() != HeldSeal.State.PARKED,
                    Math.max(1, seal.members().size()),
                    seal.rows(),
                    listed.bytes(),
                    seal.sealedAt(),
                    listed.heldAt(),
                    listed.reason());
        }

        @Override
        public Block rows() throws IOException {
            return SealedRows.of(
                    listed.seal().statement(),
                    listed.seal().columns(),
                    parts.held().bodyOf(current()));
        }

        @Override
        public void resend(boolean deduplicate) throws IOException {
            useInTurn(() -> parts.held().resend(current(), deduplicate));
        }

        @Override
        public void declareStored() throws IOException {
            useInTurn(() -> parts.held().declareStored(current()));
        }

        @Override
        public void discard() throws IOException {
            useInTurn(() -> parts.held().discard(current()));
        }

        private HeldSeal current() {
            String token = listed.seal().token();
            return parts.held()
                    .find(token)
                    .orElseThrow(() -> ErrorCode.BAD_ARGUMENTS
                            .exception("The batch " + token + " has been settled meanwhile")
                            .withKind(ErrorKind.NOT_FOUND));
        }
    }
}
