package io.shardgate.gateway.kafka.packing;

import io.shardgate.column.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.client.FetchedRecord;
import io.shardgate.gateway.kafka.client.RejectedRecord;
import io.shardgate.gateway.routing.ShardRouter;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.RecordInsert;
import io.shardgate.protocol.Piece;
import io.shardgate.type.Field;
import it.unimi.dsi.fastutil.longs.Long2ObjectRBTreeMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectSortedMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/**
 * Parses Kafka records and routes their rows into pieces. Each record is taken whole or rejected whole, and a bad
 * record never causes another to be rejected.
 */
public final class RecordPacker {
    private final RecordInsert insert;
    private final List<Field> virtualColumns;
    private final ShardRouter router;
    private final UUID source;
    private final PieceSpool spool;
    private final List<OffsetPiece> pieces = new ArrayList<>();
    private final Long2ObjectSortedMap<RejectedRecord> rejections = new Long2ObjectRBTreeMap<>();
    private long packedRecords;

    public record Result(PackedRecords packed, List<RejectedRecord> rejections, Set<String> skippedFields) {}

    private RecordPacker(
            RecordInsert insert, List<Field> virtualColumns, ShardRouter router, UUID source, PieceSpool spool) {
        this.insert = insert;
        this.virtualColumns = virtualColumns;
        this.source = source;
        this.spool = spool;
        this.router = router;
    }

    /** @param virtualColumns the table's columns that take the records' metadata */
    public static Result pack(
            List<FetchedRecord> records,
            RecordInsert insert,
            List<Field> virtualColumns,
            ShardRouter router,
            UUID source,
            PieceSpool spool) {
        RecordPacker packer = new RecordPacker(insert, virtualColumns, router, source, spool);
        // An empty block is routed first. If that fails, the table is at fault and no record may be rejected for it.
        packer.route(new KafkaBlockOrigin(source), (piece, shard) -> {});
        packer.addAll(records);
        long tombstones =
                records.stream().filter(record -> record.value() == null).count();
        long empty = records.size() - tombstones - packer.rejections.size() - packer.packedRecords;
        return new Result(
                new PackedRecords(insert.insert(), packer.pieces, records.size(), tombstones, empty),
                List.copyOf(packer.rejections.values()),
                insert.skippedFields());
    }

    private void addAll(List<FetchedRecord> records) {
        for (int from = 0, to = 0; from < records.size(); from = to) {
            KafkaBlockOrigin block = new KafkaBlockOrigin(source);
            while (to < records.size() && !insert.isBlockFull()) {
                read(records.get(to++), block);
            }
            if (faultOf(() -> addBlock(block)).isPresent()) {
                rejectInvalid(records.subList(from, to));
                addInParts(records.subList(from, to));
            }
        }
    }

    /** Finds by bisection the records on which a default or a key fails, and rejects them. */
    private void rejectInvalid(List<FetchedRecord> records) {
        faultOf(() -> route(readAll(records), (piece, shard) -> {}))
                .ifPresent(fault -> bisect(records, fault, this::rejectInvalid));
    }

    /** Adds valid records, and halves the block while it fails as a whole, as when it touches too many partitions. */
    private void addInParts(List<FetchedRecord> records) {
        faultOf(() -> addBlock(readAll(records))).ifPresent(fault -> bisect(records, fault, this::addInParts));
    }

    private void bisect(List<FetchedRecord> records, ShardgateException fault, Consumer<List<FetchedRecord>> retry) {
        if (records.size() == 1) {
            reject(records.get(0), fault);
        } else {
            retry.accept(records.subList(0, records.size() / 2));
            retry.accept(records.subList(records.size() / 2, records.size()));
        }
    }

    private KafkaBlockOrigin readAll(List<FetchedRecord> records) {
        KafkaBlockOrigin block = new KafkaBlockOrigin(source);
        records.forEach(record -> read(record, block));
        return block;
    }

    private void read(FetchedRecord record, KafkaBlockOrigin block) {
        byte[] value = record.value();
        if (value != null && !rejections.containsKey(record.offset())) {
            try {
                block.add(record, insert.read(value));
            } catch (ShardgateException failure) {
                reject(record, requirePermanent(failure));
            }
        }
    }

    private void addBlock(KafkaBlockOrigin block) {
        LongColumn offsets = block.offsets();
        if (offsets.size() > 0) {
            List<PieceSpool.SpooledPiece> entries = spool.entries();
            int first = entries.size();
            route(block, (piece, shard) -> spool.add(shard, piece));
            long lastOffset = offsets.get(offsets.size() - 1);
            entries.subList(first, entries.size()).forEach(piece -> pieces.add(new OffsetPiece(lastOffset, piece)));
            packedRecords += block.records();
        }
    }

    private void route(KafkaBlockOrigin block, ObjIntConsumer<Piece> receiver) {
        router.route(insert.takeBlock(block, virtualColumns), receiver);
    }

    private void reject(FetchedRecord record, ShardgateException reason) {
        rejections.put(record.offset(), new RejectedRecord(record, reason));
    }

    private static Optional<ShardgateException> faultOf(Runnable attempt) {
        try {
            attempt.run();
            return Optional.empty();
        } catch (ShardgateException failure) {
            return Optional.of(requirePermanent(failure));
        }
    }

    /** Rethrows a transient failure, such as a full disk, because it is no fault of the records. */
    private static ShardgateException requirePermanent(ShardgateException failure) {
        if (failure.isTransient()) {
            throw failure;
        }
        return failure;
    }
}
