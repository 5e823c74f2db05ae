package io.shardgate.gateway.clickhouse.delivery;

import static java.util.Objects.requireNonNull;

import io.shardgate.cluster.Replica;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.client.ClickHouseException;
import io.shardgate.gateway.clickhouse.client.InsertRequest;
import io.shardgate.gateway.clickhouse.delivery.seal.HeldSeal;
import io.shardgate.gateway.clickhouse.delivery.seal.Seal;
import io.shardgate.gateway.clickhouse.delivery.seal.SealJournal;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertErrors;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.Settlement;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes the seals of one table at one destination to their end, one at a time. One thread uses it at a time.
 *
 * <ol>
 *   <li>The seal is fsynced. From now on it counts as sent, unless the journal says otherwise.
 *   <li>Its IDs are claimed, and the journal notes that. Until then a lost claim shows that it was never sent.
 *   <li>It is sent, and sent again while that is safe.
 *   <li>It is stored, held or dropped, and the journal notes which. A drop is fsynced, because the seal's pieces are
 *       then sealed anew or reported as failed. So is a hold, because an operator may then discard the rows.
 *   <li>The retry filter is told, and the journal forgets the seal.
 * </ol>
 *
 * <p>After a crash or a failure at any step, {@link #settle} goes on from the journal's phase.
 */
final class SealSettler {
    /** How often an error of unknown meaning may repeat before the seal makes way for later rows. */
    private static final int MAX_UNFAMILIAR_ERRORS = 20;

    /** Each resend that ClickHouse runs uses up block numbers, which look like a moving window. So they slow down. */
    private static final Duration PAUSE_PER_ERROR = Duration.ofMillis(250);

    private static final Duration MAX_PAUSE = Duration.ofSeconds(10);

    private final SealJournal journal;
    private final InsertSender sender;
    private final HeldSeals held;
    private final Claims claims;

    private Settlement.@Nullable Failure lastFailure;
    private int errors;
    private Deadline nextResend = Deadline.after(Duration.ZERO);

    SealSettler(SealJournal journal, InsertSender sender, HeldSeals held, Claims claims) {
        this.journal = journal;
        this.sender = sender;
        this.held = held;
        this.claims = claims;
    }

    /**
     * Seals an insert and makes the first attempt. Returns nothing if another seal has claimed one of its IDs. If this
     * throws, the seal's outcome is unknown.
     */
    Optional<Settlement> send(Seal seal, byte[] body) throws IOException {
        journal.begin(seal, body);
        errors = 0;
        skipPause();
        try {
            if (!claim(seal)) {
                drop(seal);
                return Optional.empty();
            }
        } catch (ShardgateException unclaimed) {
            drop(seal);
            return Optional.of(new Settlement.NotWritten(unclaimed.withKind(ErrorKind.UNAVAILABLE)));
        }
        return Optional.of(attempt(seal, body, /* isFirst= */ true));
    }

    /** Goes on with the journal's seal if there is one, and returns why it is still there. */
    Optional<ShardgateException> settle() throws IOException {
        Seal seal = journal.seal().orElse(null);
        if (seal == null) {
            return Optional.empty();
        }
        // A seal that the last run had written but not fsynced must not be sent as it is.
        journal.sync();
        SealJournal.Phase phase = journal.phase();
        if (phase != SealJournal.Phase.LOST && held.find(seal.token()).isPresent()) {
            phase = SealJournal.Phase.HELD;
        }
        switch (phase) {
            case STORED -> stored(seal, Optional.empty(), Optional.empty());
            case HELD -> handOver(seal);
            case DROPPED -> drop(seal);
            case LOST -> holdDamaged(seal, HeldSeal.State.WITHOUT_PIECES);
            case SEALED, CLAIMED -> {
                if (phase == SealJournal.Phase.SEALED && !claim(seal)) {
                    drop(seal);
                } else if (nextResend.hasPassed()) {
                    resend(seal);
                }
            }
        }
        return journal.seal().map(unsettled -> requireNonNull(lastFailure).reason());
    }

    /** Lets the next {@link #settle} resend at once. */
    void skipPause() {
        nextResend = Deadline.after(Duration.ZERO);
    }

    private boolean claim(Seal seal) throws IOException {
        if (seal.ids().isEmpty()) {
            return true;
        }
        if (!claims.claim(seal)) {
            return false;
        }
        journal.advance(SealJournal.Phase.CLAIMED);
        return true;
    }

    private void resend(Seal seal) throws IOException {
        Optional<byte[]> body = journal.body();
        if (body.isEmpty()) {
            holdDamaged(seal, HeldSeal.State.WITHOUT_BODY);
        } else if (attempt(seal, body.get(), /* isFirst= */ false) instanceof Settlement.Stored) {
            // Whatever held this one up may have stopped the parked ones too. They go before the window moves.
            held.retryParked();
        }
    }

    private Settlement attempt(Seal seal, byte[] body, boolean isFirst) throws IOException {
        if (seal.rows() == 0) {
            stored(seal, Optional.empty(), Optional.empty());
            return new Settlement.Stored(claims.replicaOf(seal), false);
        }
        long start = TimeAndRandom.current().nanoTime();
        InsertRequest request = seal.request(seal.token(), body);
        Settlement settlement = isFirst
                ? sender.send(request, seal.baseline())
                : sender.resendUnlessUnwritten(request, seal.baseline());
        if (settlement instanceof Settlement.Stored stored) {
            Duration took = Duration.ofNanos(TimeAndRandom.current().nanoTime() - start);
            stored(
                    seal,
                    Optional.of(stored.replica()),
                    Optional.of(new RetryFilter.Confirmation(took, isFirst)).filter(known -> stored.isConfirmedNow()));
        } else if (settlement instanceof Settlement.NotWritten || settlement instanceof Settlement.RowsRefused) {
            drop(seal);
        } else {
            failed(seal, body, (Settlement.Failure) settlement);
        }
        return settlement;
    }

    private void failed(Seal seal, byte[] body, Settlement.Failure failure) throws IOException {
        lastFailure = failure;
        boolean isLasting = !(failure instanceof Settlement.Unsettled);
        if (failure.reason().getCause() instanceof ClickHouseException error) {
            nextResend = Deadline.after(Collections.min(List.of(MAX_PAUSE, PAUSE_PER_ERROR.multipliedBy(errors++))));
            isLasting |= errors >= MAX_UNFAMILIAR_ERRORS && !InsertErrors.isKnownToPass(error);
        }
        HeldSeal.State state = failure instanceof Settlement.InDoubt ? HeldSeal.State.IN_DOUBT : HeldSeal.State.PARKED;
        if (isLasting && held.hasRoomFor(state)) {
            held.hold(seal, body, state, failure.reason());
            handOver(seal);
        } else if (isLasting) {
            lastFailure = new Settlement.Unsettled(failure.reason()
                    .withKind(ErrorKind.UNAVAILABLE)
                    .withMessage("No more batches can be set aside, so later rows wait for this one: "
                            + failure.reason().message()));
        }
    }

    private void holdDamaged(Seal seal, HeldSeal.State state) throws IOException {
        Baseline target = seal.baseline();
        // The last seal before the damage may have been held already, and must then keep its rows.
        boolean isHeld = held.find(seal.token()).filter(HeldSeal::hasRows).isPresent();
        held.hold(
                isHeld ? Seal.unreadable(Seal.newToken(), target.destination(), target.table(), seal.sealedAt()) : seal,
                new byte[0],
                state,
                ErrorCode.CORRUPTED_DATA.exception("Rows for " + target.table() + " on shard "
                        + target.destination().shard()
                        + " are in doubt: the gateway's record of what it has sent there is damaged"));
        handOver(seal);
    }

    private void stored(Seal seal, Optional<Replica> replica, Optional<RetryFilter.Confirmation> confirmation)
            throws IOException {
        journal.marks().add(seal);
        if (!seal.ids().isEmpty()) {
            enter(SealJournal.Phase.STORED);
            claims.stored(seal, replica, confirmation);
        }
        journal.end();
    }

    private void handOver(Seal seal) throws IOException {
        if (held.find(seal.token()).filter(HeldSeal::hasRows).isPresent()) {
            journal.marks().add(seal);
        }
        enter(SealJournal.Phase.HELD);
        claims.held(seal);
        journal.end();
        journal.sync();
    }

    private void drop(Seal seal) throws IOException {
        enter(SealJournal.Phase.DROPPED);
        journal.sync();
        claims.release(seal);
        journal.end();
    }

    private void enter(SealJournal.Phase phase) throws IOException {
        if (journal.phase() != phase) {
            journal.advance(phase);
        }
    }
}
