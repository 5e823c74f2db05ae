package io.shardgate.gateway.delivery.admin;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.shardgate.auth.User;
import io.shardgate.auth.ViewFailures;
import io.shardgate.block.Block;
import io.shardgate.block.OmissionMasks;
import io.shardgate.cluster.ClusterView;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.ParkedCopies;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.gateway.queue.parking.ParkedPiece;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.Receipt;
import io.shardgate.protocol.Piece;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The operations on parked pieces, which their shard has refused: list them, read their rows, replay or discard them.
 * The batches that the writer holds are listed among them, and {@link HeldBatchAdmin} has the operations on those.
 */
public final class ParkedPieceAdmin {
    private static final Logger LOG = LoggerFactory.getLogger(ParkedPieceAdmin.class);

    private final SenderSupervisor senders;
    private final HeldBatchAdmin held;
    private final ReceiptStore receipts;
    private final ParkedPieceRerouter rerouter;
    private final ClusterView cluster;
    private final Clock clock;

    /**
     * A parked piece or a held batch as the REST API shows it.
     *
     * @param state parked or in doubt
     * @param insert null for a batch, which has the rows of many inserts
     * @param replica the replicas that refuse it, separated by commas, or empty if the piece may go to any replica
     */
    public record ParkedPieceStatus(
            String id,
            Receipt.State state,
            String database,
            String table,
            int shard,
            String replica,
            @Nullable UUID insert,
            int rows,
            long bytes,
            Instant queuedAt,
            Instant refusedAt,
            int code,
            String reason) {
        public static final Comparator<ParkedPieceStatus> OLDEST_FIRST =
                Comparator.comparing(ParkedPieceStatus::queuedAt).thenComparing(ParkedPieceStatus::id);

        ParkedPieceStatus shownTo(User user) {
            String shown = ViewFailures.shownTo(user, reason);
            return new ParkedPieceStatus(
                    id, state, database, table, shard, replica, insert, rows, bytes, queuedAt, refusedAt, code, shown);
        }
    }

    public record ReplayResult(long landed, long stillParked) {
        ReplayResult plus(ReplayResult other) {
            return new ReplayResult(landed + other.landed, stillParked + other.stillParked);
        }
    }

    /**
     * @param kept the pieces that could not be discarded
     * @param reason why the first of those could not, or an empty string
     */
    public record DiscardResult(long discarded, long rows, long kept, String reason) {
        static final DiscardResult NONE = new DiscardResult(0, 0, 0, "");

        DiscardResult plus(DiscardResult other) {
            return new DiscardResult(
                    discarded + other.discarded,
                    rows + other.rows,
                    kept + other.kept,
                    kept > 0 ? reason : other.reason);
        }
    }

    public ParkedPieceAdmin(
            SenderSupervisor senders,
            HeldBatches held,
            ReceiptStore receipts,
            ClusterView cluster,
            InsertService inserts,
            Clock clock) {
        this.held = new HeldBatchAdmin(held, senders);
        rerouter = new ParkedPieceRerouter(cluster, inserts);
        this.cluster = cluster;
        this.clock = clock;
        this.senders = senders;
        this.receipts = receipts;
    }

    /** Lists each parked piece once, however many replicas refuse it. */
    public List<ParkedPieceStatus> list() {
        return Stream.concat(held.list().stream(), all().stream().map(ParkedPieceAdmin::describe))
                .toList();
    }

    public List<ParkedPieceStatus> listFor(User user) {
        return list().stream()
                .filter(piece -> user.sees(new TableName(piece.database(), piece.table())))
                .map(piece -> piece.shownTo(user))
                .toList();
    }

    /** Returns the rows with their {@link OmissionMasks}. */
    public Block rows(String id) throws IOException {
        Optional<HeldBatches.HeldBatch> batch = held.find(id);
        return batch.isPresent()
                ? batch.get().rows()
                : load(find(id))
                        .orElseThrow(() -> notFound(id))
                        .piece()
                        .unpack()
                        .rows();
    }

    /** Sends a held batch again, even if that may store its rows twice. */
    public void resend(String id, boolean deduplicate) throws IOException {
        held.decide(id, batch -> batch.resend(deduplicate));
    }

    /** Forgets a held batch whose rows an operator has found on the shard. */
    public void declareStored(String id) throws IOException {
        held.decide(id, HeldBatches.HeldBatch::declareStored);
    }

    /** Sends the parked pieces of the user's tables again, reroutes those whose table is gone, and waits for the answers. */
    public ReplayResult replay(User user) throws IOException {
        Set<String> before = parkedIds(user).collect(toSet());
        held.retryParked(user);
        QueueAdmin.awaitAll(senders.all().stream()
                .filter(sender -> user.sees(sender.outbox().queue().key().table()))
                .map(sender -> sender.flush(0))
                .toList());
        Map<ParkedCopies, UUID> rerouted = new LinkedHashMap<>();
        for (ParkedCopies parked : all()) {
            if (user.sees(parked.queue().key().table())
                    && parked.copies().stream()
                            .anyMatch(copy -> copy.piece().reason().code() == ErrorCode.UNKNOWN_TABLE)) {
                reroute(parked).ifPresent(insert -> rerouted.put(parked, insert));
            }
        }
        Set<TableName> tables = rerouted.keySet().stream()
                .map(parked -> parked.queue().key().table())
                .collect(toSet());
        QueueAdmin.awaitAll(senders.all().stream()
                .filter(sender -> tables.contains(sender.outbox().queue().key().table()))
                .map(sender -> sender.flush(sender.outbox().queue().endNumber()))
                .toList());
        rerouted.forEach((parked, insert) -> {
            if (receipts.findFor(User.UNRESTRICTED, insert)
                    .filter(receipt -> receipt.state().isCommitted())
                    .isPresent()) {
                recordInReceipt(parked, Receipt.State.STORED, "");
            }
        });
        long remaining = parkedIds(user).filter(before::contains).count();
        return new ReplayResult(before.size() - remaining, remaining);
    }

    /**
     * Deletes a parked piece and its rows for good.
     *
     * @param force whether to discard it even if the replicas may then hold different rows
     */
    public void discard(String id, boolean force) throws IOException {
        if (held.find(id).isPresent()) {
            held.decide(id, HeldBatches.HeldBatch::discard);
            return;
        }
        discard(find(id), force);
    }

    /** Discards each of the pieces that can be. One that has meanwhile been stored is not counted. */
    DiscardResult discardAll(List<ParkedPieceStatus> pieces, boolean force) throws IOException {
        Map<String, ParkedCopies> byId = all().stream().collect(Collectors.toMap(ParkedCopies::id, parked -> parked));
        DiscardResult result = DiscardResult.NONE;
        for (ParkedPieceStatus piece : pieces) {
            try {
                ParkedCopies parked = byId.get(piece.id());
                if (parked == null) {
                    discard(piece.id(), force);
                } else {
                    discard(parked, force);
                }
                result = result.plus(new DiscardResult(1, piece.rows(), 0, ""));
            } catch (ShardgateException refusal) {
                if (refusal.kind() != ErrorKind.NOT_FOUND) {
                    result = result.plus(new DiscardResult(0, 0, 1, refusal.message()));
                }
            }
        }
        return result;
    }

    private void discard(ParkedCopies parked, boolean force) throws IOException {
        boolean isChecked = !force && parked.queue().outboxes().size() > 1;
        boolean isTableGone = isChecked
                && load(parked)
                        .filter(record -> rerouter.isTableGone(record.piece().unpack()))
                        .isPresent();
        parked.discard(() -> {
            // A resend may have stored the piece since it was listed, and its receipt must then not say "discarded".
            if (!parked.isStillParked()) {
                throw notFound(parked.id());
            }
            if (isChecked) {
                if (!isTableGone) {
                    checkNoneHasStored(parked);
                }
                checkAllHaveAnswered(parked);
            }
        });
        ParkedPiece piece = parked.latest().piece();
        recordInReceipt(parked, Receipt.State.DISCARDED, piece.reason().message());
        senders.wakeAll();
        LOG.warn(
                "An operator discarded {} acknowledged rows{}: {}",
                piece.rows(),
                force ? " by force" : "",
                parked.copies().stream().map(copy -> copy.piece().file()).toList());
    }

    private void checkAllHaveAnswered(ParkedCopies parked) {
        List<Outbox> unanswered = parked.unanswered(cluster.schema().version());
        if (!unanswered.isEmpty()) {
            throw wouldDiffer("An answer for this piece is still due from " + namesOf(unanswered.stream())
                    + ", which may store it. Flush the table's queue once every replica is up, and try again");
        }
    }

    private static void checkNoneHasStored(ParkedCopies parked) {
        List<Outbox> settled = parked.settledElsewhere();
        if (!settled.isEmpty()) {
            throw wouldDiffer("This piece is not parked for " + namesOf(settled.stream())
                    + ", which may have stored it. Mend the cause of the refusal, so that every replica gets it");
        }
    }

    private static ShardgateException wouldDiffer(String reason) {
        return ErrorCode.BAD_ARGUMENTS
                .exception(reason + ". To let the replicas differ, discard it with force=true")
                .withKind(ErrorKind.CONFLICT);
    }

    /**
     * Inserts the rows into the present table, and returns the ID of that insert. If that table refuses them, they stay parked with
     * the new reason.
     */
    private Optional<UUID> reroute(ParkedCopies parked) throws IOException {
        QueueKey queue = parked.queue().key();
        QueueRecord record = load(parked).orElse(null);
        Piece piece = record == null ? null : record.piece().unpack();
        if (record == null || piece == null || !rerouter.appliesTo(queue, piece)) {
            return Optional.empty();
        }
        UUID insert;
        try {
            insert = rerouter.insert(queue, piece).id();
        } catch (ShardgateException refusal) {
            if (refusal.isTransient()) {
                throw refusal;
            }
            ShardgateException reason = ErrorCode.UNKNOWN_TABLE.exception("The rows' table is gone, and the present "
                    + queue.table() + " does not take them: " + refusal.message());
            for (ParkedCopies.Copy copy : parked.copies()) {
                copy.outbox().parked().park(record, reason, copy.piece().schemaVersion(), clock.instant());
            }
            return Optional.empty();
        }
        parked.discard(() -> {});
        recordInReceipt(
                parked, Receipt.State.UNKNOWN, "A replay has inserted the rows again. See the receipt " + insert);
        return Optional.of(insert);
    }

    private void recordInReceipt(ParkedCopies parked, Receipt.State state, String reason) {
        parked.copies()
                .forEach(copy -> receipts.recordParked(Destination.of(copy.outbox()), copy.piece(), state, reason));
    }

    /** Reads the record from the first copy that is not damaged. */
    private static Optional<QueueRecord> load(ParkedCopies parked) throws IOException {
        for (ParkedCopies.Copy copy : parked.copies()) {
            Optional<QueueRecord> record = copy.outbox().parked().load(copy.piece());
            if (record.isPresent()) {
                return record;
            }
        }
        return Optional.empty();
    }

    private static ParkedPieceStatus describe(ParkedCopies parked) {
        QueueKey key = parked.queue().key();
        ParkedPiece piece = parked.latest().piece();
        return new ParkedPieceStatus(
                parked.id(),
                Receipt.State.PARKED,
                key.table().database(),
                key.table().table(),
                key.shard(),
                namesOf(parked.copies().stream().map(ParkedCopies.Copy::outbox)),
                piece.insert(),
                piece.rows(),
                piece.bytes(),
                piece.queuedAt(),
                piece.refusedAt(),
                piece.reason().code().number(),
                piece.reason().message());
    }

    private static String namesOf(Stream<Outbox> destinations) {
        return destinations.map(Outbox::replica).collect(joining(", "));
    }

    private Stream<String> parkedIds(User user) {
        return listFor(user).stream()
                .filter(each -> each.state() == Receipt.State.PARKED)
                .map(ParkedPieceStatus::id);
    }

    private ParkedCopies find(String id) {
        return all().stream().filter(parked -> parked.id().equals(id)).findAny().orElseThrow(() -> notFound(id));
    }

    private List<ParkedCopies> all() {
        return senders.all().stream()
                .map(sender -> sender.outbox().queue())
                .distinct()
                .flatMap(queue -> ParkedCopies.in(queue).stream())
                .toList();
    }

    static ShardgateException notFound(String id) {
        return ErrorCode.BAD_ARGUMENTS
                .exception("No parked piece has the ID " + id)
                .withKind(ErrorKind.NOT_FOUND);
    }
}
