package io.shardgate.gateway.clickhouse.delivery;

import io.shardgate.client.NoResponseException;
import io.shardgate.cluster.Replica;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.delivery.seal.HeldSeal;
import io.shardgate.gateway.clickhouse.delivery.seal.Seal;
import io.shardgate.gateway.clickhouse.delivery.seal.SealFolder;
import io.shardgate.gateway.clickhouse.delivery.seal.SealJournal;
import io.shardgate.gateway.clickhouse.delivery.settling.Baseline;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.delivery.settling.Settlement;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The seals of one table at one destination that could not be settled, and what can still be done with them. Any thread
 * may list them, and one at a time does the rest.
 */
final class HeldSeals {
    private static final Logger LOG = LoggerFactory.getLogger(HeldSeals.class);

    /** With this many, the next seal that cannot be settled holds up later rows, so that memory stays bounded. */
    private static final int CAPACITY = 100;

    /**
     * A view that refuses many batches is broken, and it is not their rows. Going on would push their IDs out of the
     * window, and so turn batches that can still be completed into batches in doubt.
     */
    private static final int MAX_PARKED = 8;

    private final SealFolder folder;
    private final SealJournal journal;
    private final InsertSender sender;
    private final Claims claims;
    private final ReceiptStore receipts;
    private final Clock clock;
    private final List<HeldSeal> seals;

    HeldSeals(SealFolder folder, SealJournal journal, InsertSender sender, Claims claims, ReceiptStore receipts)
            throws IOException {
        this.folder = folder;
        this.journal = journal;
        this.sender = sender;
        this.claims = claims;
        this.receipts = receipts;
        clock = claims.clock();
        seals = new CopyOnWriteArrayList<>(HeldSeal.in(folder, clock.instant()));
        seals.stream().filter(HeldSeal::hasRows).forEach(this::recordAsHeld);
    }

    List<HeldSeal> list() {
        return List.copyOf(seals);
    }

    Optional<HeldSeal> find(String token) {
        return seals.stream().filter(held -> held.seal().token().equals(token)).findAny();
    }

    List<HeldSeal> parked() {
        return seals.stream()
                .filter(held -> held.state() == HeldSeal.State.PARKED)
                .toList();
    }

    boolean hasRoomFor(HeldSeal.State state) {
        return seals.size() < CAPACITY && (state != HeldSeal.State.PARKED || parked().size() < MAX_PARKED);
    }

    /** Returns the outcome of a piece that is in one of the seals, or that may have been in a damaged one. */
    Optional<PieceOutcome> outcomeOf(UUID source, long number, Piece piece) {
        for (HeldSeal held : seals) {
            boolean isSuspect = held.state() == HeldSeal.State.WITHOUT_PIECES
                    ? !journal.marks().contains(source, number) && piece.time().isBefore(held.heldAt())
                    : held.seal().member(source, number).isPresent();
            if (isSuspect) {
                return Optional.of(
                        held.hasRows()
                                ? new PieceOutcome.Held(held.reason(), held.state() == HeldSeal.State.IN_DOUBT)
                                : new PieceOutcome.Refused(held.reason()));
            }
        }
        return Optional.empty();
    }

    void hold(Seal seal, byte[] body, HeldSeal.State state, ShardgateException reason) throws IOException {
        HeldSeal held = HeldSeal.write(folder, seal, body, state, reason, clock.instant());
        find(seal.token()).ifPresentOrElse(old -> seals.set(seals.indexOf(old), held), () -> seals.add(held));
        boolean isParked = state == HeldSeal.State.PARKED;
        recordAsHeld(held);
        LOG.warn(
                "The batch {} of {} rows is {}: {}",
                seal.token(),
                seal.rows(),
                isParked ? "parked" : "in doubt, and waits for an operator",
                reason.message());
    }

    /** Sends each parked seal again, if that is still safe. Otherwise it is in doubt from now on. */
    void retryParked() throws IOException {
        for (HeldSeal held : parked()) {
            if (retry(held) instanceof Settlement.Unsettled unsettled
                    && unsettled.reason().getCause() instanceof NoResponseException) {
                return;
            }
        }
    }

    /** Does an operator's resend, and throws unless the rows are then stored. */
    void resend(HeldSeal held, boolean deduplicate) throws IOException {
        if (!held.hasRows()) {
            // Nothing stops the pieces any more, so they are sealed anew when their queue offers them again.
            claims.release(held.seal());
            forget(held);
            return;
        }
        Settlement settlement = held.state() == HeldSeal.State.PARKED && deduplicate
                ? retry(held)
                : resendUnchecked(held, deduplicate ? held.seal().token() : Seal.newToken());
        if (settlement instanceof Settlement.Failure failure) {
            throw failure.reason();
        }
    }

    void declareStored(HeldSeal held) throws IOException {
        markPieces(held);
        stored(held, Optional.empty());
        LOG.warn("An operator declared the batch {} stored", held.seal().token());
    }

    void discard(HeldSeal held) throws IOException {
        markPieces(held);
        claims.release(held.seal());
        forget(held);
        recordInReceipts(held, Receipt.State.DISCARDED, held.reason().message());
        LOG.warn(
                "An operator discarded the batch {} of {} rows",
                held.seal().token(),
                held.seal().rows());
    }

    byte[] bodyOf(HeldSeal held) throws IOException {
        return held.body()
                .orElseThrow(() -> conflict("The rows of the batch "
                        + held.seal().token() + " cannot be read, because its file was damaged"));
    }

    private Settlement retry(HeldSeal held) throws IOException {
        Seal seal = held.seal();
        Optional<byte[]> body = held.body();
        Settlement settlement = body.isEmpty()
                ? new Settlement.InDoubt(ErrorCode.CORRUPTED_DATA.exception(
                        "Rows for " + folder.table() + " are in doubt, and their file is damaged: " + held.file()))
                : sender.resend(seal.request(seal.token(), body.get()), seal.baseline());
        if (settlement instanceof Settlement.Stored stored) {
            stored(held, Optional.of(stored.replica()));
        } else if (settlement instanceof Settlement.InDoubt doubt) {
            hold(seal, body.orElse(new byte[0]), HeldSeal.State.IN_DOUBT, doubt.reason());
        }
        return settlement;
    }

    private Settlement resendUnchecked(HeldSeal held, String token) throws IOException {
        byte[] body = bodyOf(held);
        Baseline baseline = sender.baseline();
        if (held.state() == HeldSeal.State.PARKED) {
            // The seal's baseline cannot vouch for this attempt, so it must never be retried unasked again.
            hold(held.seal(), body, HeldSeal.State.IN_DOUBT, held.reason());
        }
        LOG.warn(
                "An operator resends the batch {} under the token {}",
                held.seal().token(),
                token);
        Settlement settlement = sender.send(held.seal().request(token, body), baseline);
        if (settlement instanceof Settlement.Stored stored) {
            stored(held, Optional.of(stored.replica()));
        }
        return settlement;
    }

    /** The pieces of a seal without rows are parked in their queue, which drops them once the marks have them. */
    private void markPieces(HeldSeal held) throws IOException {
        if (held.state() == HeldSeal.State.WITHOUT_PIECES) {
            throw conflict(
                    "It is not known which pieces the batch " + held.seal().token() + " had. Discard the parked"
                            + " pieces that ClickHouse has, and then resend this batch to let the others go");
        }
        if (!held.hasRows()) {
            if (journal.seal().isPresent()) {
                throw conflict("Another batch for " + folder.table() + " is unsettled. Try again once it is stored");
            }
            journal.marks().add(held.seal());
            journal.end();
        }
    }

    private void stored(HeldSeal held, Optional<Replica> replica) throws IOException {
        claims.stored(held.seal(), replica, Optional.empty());
        forget(held);
        recordInReceipts(held, Receipt.State.STORED, "");
    }

    private void forget(HeldSeal held) throws IOException {
        if (journal.seal()
                .filter(open -> open.token().equals(held.seal().token()))
                .isPresent()) {
            if (held.hasRows()) {
                journal.marks().add(held.seal());
            }
            journal.end();
        }
        // If the journal still had the seal after a crash, and its file were gone, it would count as unsettled again.
        journal.sync();
        held.delete();
        seals.removeIf(each -> each.file().equals(held.file()));
    }

    private void recordAsHeld(HeldSeal held) {
        recordInReceipts(
                held,
                held.state() == HeldSeal.State.PARKED ? Receipt.State.PARKED : Receipt.State.IN_DOUBT,
                held.reason().message());
    }

    private void recordInReceipts(HeldSeal held, Receipt.State state, String reason) {
        Destination destination = folder.destination();
        for (Seal.Member piece : held.seal().members()) {
            long duplicates = state == Receipt.State.STORED ? piece.rows() - piece.sealedRows() : 0;
            receipts.record(
                    destination,
                    piece.insert(),
                    piece.block(),
                    new Receipt.Shard(destination.shard(), piece.rows(), state, duplicates, reason));
        }
    }

    private static ShardgateException conflict(String message) {
        return ErrorCode.BAD_ARGUMENTS.exception(message).withKind(ErrorKind.CONFLICT);
    }
}
