package io.shardgate.gateway.kafka;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.Slots;
import io.shardgate.data.LongColumn;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.delivery.Relay;
import io.shardgate.gateway.routing.Router;
import io.shardgate.insert.PieceSpool;
import io.shardgate.insert.RecordInsert;
import io.shardgate.wire.Piece;
import it.unimi.dsi.fastutil.longs.Long2ObjectRBTreeMap;
import it.unimi.dsi.fastutil.longs.Long2ObjectSortedMap;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.ObjIntConsumer;

/** Turns records into pieces. A record is taken whole or rejected whole, and costs no other record. */
final class Packer {
    private final RecordInsert insert;
    private final Router router;
    private final UUID source;
    private final PieceSpool spool;
    private final List<Relay.Load> loads = new ArrayList<>();
    private final Long2ObjectSortedMap<Rejection> rejections = new Long2ObjectRBTreeMap<>();
    private long packedRecords;

    record Result(Packed packed, List<Rejection> rejections) {}

    private Packer(RecordInsert insert, ClusterDefinition routing, UUID source, PieceSpool spool) {
        this.insert = insert;
        this.source = source;
        this.spool = spool;
        router = new Router(insert.insert(), new Slots(routing.weights()));
    }

    static Result pack(
            List<HeldRecord> records, RecordInsert insert, ClusterDefinition routing, UUID source, PieceSpool spool) {
        Packer packer = new Packer(insert, routing, source, spool);
        // What fails without any rows is the table's fault, and must not be blamed on the records.
        packer.route(new BlockOrigin(source), (piece, shard) -> {});
        packer.addAll(records);
        long tombstones =
                records.stream().filter(record -> record.value() == null).count();
        long empty = records.size() - tombstones - packer.rejections.size() - packer.packedRecords;
        return new Result(
                new Packed(insert.insert(), packer.loads, records.size(), tombstones, empty),
                List.copyOf(packer.rejections.values()));
    }

    private void addAll(List<HeldRecord> records) {
        for (int from = 0, to = 0; from < records.size(); from = to) {
            BlockOrigin block = new BlockOrigin(source);
            while (to < records.size() && !insert.isBlockFull()) {
                read(records.get(to++), block);
            }
            if (faultOf(() -> addLoad(block)).isPresent()) {
                rejectMisfits(records.subList(from, to));
                addInParts(records.subList(from, to));
            }
        }
    }

    /** Finds the records on which a default or a key fails. */
    private void rejectMisfits(List<HeldRecord> records) {
        faultOf(() -> route(readAll(records), (piece, shard) -> {}))
                .ifPresent(fault -> narrow(records, fault, this::rejectMisfits));
    }

    /** Records that each fit may still be too much for one block, as when they touch too many partitions. */
    private void addInParts(List<HeldRecord> records) {
        faultOf(() -> addLoad(readAll(records))).ifPresent(fault -> narrow(records, fault, this::addInParts));
    }

    private void narrow(List<HeldRecord> records, ShardgateException fault, Consumer<List<HeldRecord>> retry) {
        if (records.size() == 1) {
            reject(records.get(0), fault);
        } else {
            retry.accept(records.subList(0, records.size() / 2));
            retry.accept(records.subList(records.size() / 2, records.size()));
        }
    }

    private BlockOrigin readAll(List<HeldRecord> records) {
        BlockOrigin block = new BlockOrigin(source);
        records.forEach(record -> read(record, block));
        return block;
    }

    private void read(HeldRecord record, BlockOrigin block) {
        byte[] value = record.value();
        if (value != null && !rejections.containsKey(record.offset())) {
            try {
                block.add(record, insert.read(value));
            } catch (ShardgateException failure) {
                reject(record, lasting(failure));
            }
        }
    }

    private void addLoad(BlockOrigin block) {
        LongColumn offsets = block.offsets();
        if (offsets.size() > 0) {
            List<PieceSpool.Entry> entries = spool.entries();
            int first = entries.size();
            route(block, (piece, shard) -> spool.add(shard, piece));
            long lastOffset = offsets.get(offsets.size() - 1);
            entries.subList(first, entries.size()).forEach(piece -> loads.add(new Relay.Load(lastOffset, piece)));
            packedRecords += block.records();
        }
    }

    private void route(BlockOrigin block, ObjIntConsumer<Piece> receiver) {
        router.route(insert.takeBlock(block), receiver);
    }

    private void reject(HeldRecord record, ShardgateException reason) {
        rejections.put(record.offset(), new Rejection(record, reason));
    }

    private static Optional<ShardgateException> faultOf(Runnable attempt) {
        try {
            attempt.run();
            return Optional.empty();
        } catch (ShardgateException failure) {
            return Optional.of(lasting(failure));
        }
    }

    /** A failure that passes, such as a full disk, says nothing against the records. */
    private static ShardgateException lasting(ShardgateException failure) {
        if (failure.isTransient()) {
            throw failure;
        }
        return failure;
    }
}
