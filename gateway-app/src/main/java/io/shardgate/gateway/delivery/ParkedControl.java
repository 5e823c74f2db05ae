package io.shardgate.gateway.delivery;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.shardgate.cluster.ClusterView;
import io.shardgate.data.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.Outbox;
import io.shardgate.gateway.queue.ParkedPiece;
import io.shardgate.gateway.queue.QueueKey;
import io.shardgate.gateway.queue.QueueRecord;
import io.shardgate.insert.Inserts;
import io.shardgate.insert.Receipt;
import io.shardgate.sql.TableName;
import io.shardgate.wire.Piece;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What operators do with refused pieces: list them, look at their rows, send them again, or give them up. */
public final class ParkedControl {
    private static final Logger LOG = LoggerFactory.getLogger(ParkedControl.class);

    private final Senders senders;
    private final Receipts receipts;
    private final Rerouting rerouting;
    private final Clock clock;

    /** @param replica empty where any replica will do */
    public record Parked(
            String id,
            String database,
            String table,
            int shard,
            String replica,
            UUID insert,
            int rows,
            long bytes,
            Instant queuedAt,
            Instant refusedAt,
            int code,
            String reason) {}

    public record Replay(long landed, long stillParked) {}

    private record Found(Outbox outbox, ParkedPiece piece) {
        QueueKey queue() {
            return outbox.queue().key();
        }

        /** The same for each replica's copy of a piece. */
        List<Object> record() {
            return List.of(piece.source(), piece.number());
        }

        Parked describe() {
            QueueKey key = queue();
            return new Parked(
                    piece.id(),
                    key.table().database(),
                    key.table().table(),
                    key.shard(),
                    outbox.replica(),
                    piece.insert(),
                    piece.rows(),
                    piece.bytes(),
                    piece.queuedAt(),
                    piece.refusedAt(),
                    piece.reason().code().number(),
                    piece.reason().message());
        }
    }

    public ParkedControl(Senders senders, Receipts receipts, ClusterView cluster, Inserts inserts, Clock clock) {
        rerouting = new Rerouting(cluster, inserts);
        this.clock = clock;
        this.senders = senders;
        this.receipts = receipts;
    }

    public List<Parked> list() {
        return all().map(Found::describe).toList();
    }

    public Block rows(String id) throws IOException {
        Found found = find(id);
        return found.outbox()
                .parked()
                .load(found.piece())
                .orElseThrow(() -> notFound(id))
                .piece()
                .unpack()
                .rows();
    }

    /** Offers every parked piece to its shard again, routes anew those whose table is gone, and waits for the answers. */
    public Replay replay() throws IOException {
        Set<Path> before = all().map(found -> found.piece().file()).collect(toSet());
        QueueControl.awaitAll(
                senders.all().stream().map(sender -> sender.flush(0)).toList());

        List<Found> rerouted = new ArrayList<>();
        for (List<Found> copies : all().collect(groupingBy(Found::record, LinkedHashMap::new, toList()))
                .values()) {
            if (copies.stream().anyMatch(found -> found.piece().reason().code() == ErrorCode.UNKNOWN_TABLE)
                    && reroute(copies)) {
                rerouted.addAll(copies);
            }
        }
        Set<TableName> tables =
                rerouted.stream().map(found -> found.queue().table()).collect(toSet());
        QueueControl.awaitAll(senders.all().stream()
                .filter(sender -> tables.contains(sender.outbox().queue().key().table()))
                .map(sender -> sender.flush(sender.outbox().queue().endNumber()))
                .toList());
        rerouted.forEach(
                found -> receipts.unparked(Destination.of(found.outbox()), found.piece(), Receipt.State.STORED, ""));

        long remaining =
                all().filter(found -> before.contains(found.piece().file())).count();
        return new Replay(before.size() - remaining, remaining);
    }

    public void discard(String id) throws IOException {
        Found found = find(id);
        found.outbox().parked().discard(found.piece());
        receipts.unparked(
                Destination.of(found.outbox()),
                found.piece(),
                Receipt.State.DISCARDED,
                found.piece().reason().message());
        senders.wakeAll();
        LOG.warn(
                "An operator discarded {} acknowledged rows: {}",
                found.piece().rows(),
                found.piece().file());
    }

    /** False if the rows stay parked. If the new table refuses them, that becomes their reason. */
    private boolean reroute(List<Found> copies) throws IOException {
        Found first = copies.get(0);
        QueueRecord record = first.outbox().parked().load(first.piece()).orElse(null);
        Piece piece = record == null ? null : record.piece().unpack();
        if (record == null || piece == null || !rerouting.appliesTo(first.queue(), piece)) {
            return false;
        }
        try {
            rerouting.insert(first.queue(), piece);
        } catch (ShardgateException refusal) {
            if (refusal.isTransient()) {
                throw refusal;
            }
            ShardgateException reason = ErrorCode.UNKNOWN_TABLE.exception("The rows' table is gone, and the present "
                    + first.queue().table() + " does not take them: " + refusal.message());
            for (Found copy : copies) {
                copy.outbox().parked().park(record, reason, copy.piece().schemaVersion(), clock.instant());
            }
            return false;
        }
        for (Found copy : copies) {
            copy.outbox().parked().discard(copy.piece());
        }
        return true;
    }

    private Found find(String id) {
        return all().filter(found -> found.piece().id().equals(id)).findAny().orElseThrow(() -> notFound(id));
    }

    private Stream<Found> all() {
        return senders.all().stream()
                .map(Sender::outbox)
                .flatMap(outbox -> outbox.parked().list().stream().map(piece -> new Found(outbox, piece)));
    }

    private static ShardgateException notFound(String id) {
        return ErrorCode.BAD_ARGUMENTS
                .exception("No parked piece has the ID " + id)
                .withHttpStatus(404);
    }
}
