package io.shardgate.gateway.delivery.admin;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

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
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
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
            String reason) {}

    public record ReplayResult(long landed, long stillParked) {}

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

    /** A value that its row omits, and that the shard was to compute, is NULL if its type allows. */
    public Block rows(String id) throws IOException {
        Optional<HeldBatches.HeldBatch> batch = held.find(id);
        return OmissionMasks.toNulls(
                batch.isPresent()
                        ? batch.get().rows()
                        : load(find(id))
                                .orElseThrow(() -> notFound(id))
                                .piece()
                                .unpack()
                                .rows());
    }

    /** Sends a held batch again, even if that may store its rows twice. */
    public void resend(String id, boolean deduplicate) throws IOException {
        held.decide(id, batch -> batch.resend(deduplicate));
    }

    /** Forgets a held batch whose rows an operator has found on the shard. */
    public void declareStored(String id) throws IOException {
        held.decide(id, HeldBatches.HeldBatch::declareStored);
    }

    /** Sends every parked piece to its shard again, reroutes those whose table is gone, and waits for the answers. */
    public ReplayResult replay() throws IOException {
        Set<String> before = parkedIds().collect(toSet());
        held.retryParked();
        QueueAdmin.awaitAll(
                senders.all().stream().map(sender -> sender.flush(0)).toList());
        List<ParkedCopies> rerouted = new ArrayList<>();
        for (ParkedCopies parked : all()) {
            if (parked.copies().stream().anyMatch(copy -> copy.piece().reason().code() == ErrorCode.UNKNOWN_TABLE)
                    && reroute(parked)) {
                rerouted.add(parked);
            }
        }
        Set<TableName> tables =
                rerouted.stream().map(parked -> parked.queue().key().table()).collect(toSet());
        QueueAdmin.awaitAll(senders.all().stream()
                .filter(sender -> tables.contains(sender.outbox().queue().key().table()))
                .map(sender -> sender.flush(sender.outbox().queue().endNumber()))
                .toList());
        rerouted.forEach(parked -> recordInReceipt(parked, Receipt.State.STORED, ""));
        long remaining = parkedIds().filter(before::contains).count();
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
        ParkedCopies parked = find(id);
        boolean isChecked = !force && parked.queue().outboxes().size() > 1;
        boolean isTableGone = isChecked
                && load(parked)
                        .filter(record -> rerouter.isTableGone(record.piece().unpack()))
                        .isPresent();
        parked.discard(() -> {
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
     * Returns whether the rows were inserted into the present table. If that table refuses them, they stay parked with
     * the new reason.
     */
    private boolean reroute(ParkedCopies parked) throws IOException {
        QueueKey queue = parked.queue().key();
        QueueRecord record = load(parked).orElse(null);
        Piece piece = record == null ? null : record.piece().unpack();
        if (record == null || piece == null || !rerouter.appliesTo(queue, piece)) {
            return false;
        }
        try {
            rerouter.insert(queue, piece);
        } catch (ShardgateException refusal) {
            if (refusal.isTransient()) {
                throw refusal;
            }
            ShardgateException reason = ErrorCode.UNKNOWN_TABLE.exception("The rows' table is gone, and the present "
                    + queue.table() + " does not take them: " + refusal.message());
            for (ParkedCopies.Copy copy : parked.copies()) {
                copy.outbox().parked().park(record, reason, copy.piece().schemaVersion(), clock.instant());
            }
            return false;
        }
        parked.discard(() -> {});
        return true;
    }

    private void recordInReceipt(ParkedCopies parked, Receipt.State state, String reason) {
        parked.copies()
                .forEach(copy -> receipts.recordUnparked(Destination.of(copy.outbox()), copy.piece(), state, reason));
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

    private Stream<String> parkedIds() {
        return list().stream()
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

    private static ShardgateException notFound(String id) {
        return ErrorCode.BAD_ARGUMENTS
                .exception("No parked piece has the ID " + id)
                .withKind(ErrorKind.NOT_FOUND);
    }
}
