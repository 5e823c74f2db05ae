package io.shardgate.gateway.delivery.background;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.gateway.delivery.transport.Destination;
import io.shardgate.gateway.queue.ShardQueue;
import io.shardgate.insert.Receipt;
import io.shardgate.insert.skipped.BadRows;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The entries of the {@link ReceiptLog}. Each starts with its kind and the insert's ID. */
final class ReceiptCodec {
    private static final int ACKNOWLEDGED = 1;
    private static final int VERDICT = 2;

    /** Takes the entries that are read. */
    interface Reader {
        void acknowledged(TableName table, Instant time, Receipt receipt, List<DeliveryProgress.QueuedPieces> queued);

        void verdict(UUID insert, DeliveryProgress.Verdict verdict);
    }

    private ReceiptCodec() {}

    static void writeAcknowledged(DeliveryProgress progress, ByteWriter out) {
        Receipt receipt = progress.acknowledged();
        out.writeByte(ACKNOWLEDGED);
        out.writeUuid(receipt.id());
        out.writeString(progress.table().database());
        out.writeString(progress.table().table());
        out.writeVarUInt(progress.time().toEpochMilli());
        out.writeVarUInt(receipt.rows());
        out.writeList(receipt.shards(), shard -> write(shard, out));
        out.writeVarUInt(receipt.skippedRows());
        out.writeList(receipt.skippedFields(), out::writeString);
        out.writeOptional(receipt.badRows(), bad -> {
            out.writeVarUInt(bad.rows());
            out.writeVarUInt(bad.keptRows());
            out.writeOptional(bad.location(), out::writeString);
        });
        out.writeList(progress.queued(), pieces -> {
            out.writeVarUInt(pieces.shard());
            out.writeUuid(pieces.source());
            out.writeVarUInt(pieces.lastNumber());
            out.writeVarUInt(pieces.pieces());
        });
    }

    static void writeVerdict(UUID insert, DeliveryProgress.Verdict verdict, ByteWriter out) {
        out.writeByte(VERDICT);
        out.writeUuid(insert);
        out.writeString(verdict.destination().replica());
        out.writeVarUInt(verdict.block());
        out.writeByte(verdict.isRepeat() ? 1 : 0);
        write(verdict.result(), out);
    }

    /** @param queues the queues that still have a file of each source */
    static void readAll(ByteReader in, Map<UUID, ShardQueue> queues, Reader reader) {
        while (in.remaining() > 0) {
            int kind = in.readByte();
            UUID id = in.readUuid();
            switch (kind) {
                case ACKNOWLEDGED -> readAcknowledged(id, in, queues, reader);
                case VERDICT -> reader.verdict(id, readVerdict(in));
                default -> throw in.damaged("an entry is of the unknown kind " + kind);
            }
        }
    }

    private static void readAcknowledged(UUID id, ByteReader in, Map<UUID, ShardQueue> queues, Reader reader) {
        TableName table = new TableName(in.readString(), in.readString());
        Instant time = Instant.ofEpochMilli(in.readVarUInt());
        Receipt receipt = new Receipt(
                id,
                table.toString(),
                in.readVarUInt(),
                in.readList(() -> readShard(in)),
                in.readVarUInt(),
                new LinkedHashSet<>(in.readList(in::readString)),
                in.readOptional(
                        () -> new BadRows(in.readVarUInt(), in.readVarUInt(), in.readOptional(in::readString))));
        reader.acknowledged(table, time, receipt, in.readList(() -> {
            int shard = readInt(in);
            UUID source = in.readUuid();
            return new DeliveryProgress.QueuedPieces(shard, queues.get(source), source, in.readVarUInt(), readInt(in));
        }));
    }

    private static DeliveryProgress.Verdict readVerdict(ByteReader in) {
        String replica = in.readString();
        int block = readInt(in);
        boolean isRepeat = in.readByte() == 1;
        Receipt.Shard result = readShard(in);
        return new DeliveryProgress.Verdict(new Destination(result.shard(), replica), block, result, isRepeat);
    }

    private static void write(Receipt.Shard shard, ByteWriter out) {
        out.writeVarUInt(shard.shard());
        out.writeVarUInt(shard.rows());
        out.writeString(shard.state().name());
        out.writeVarUInt(shard.duplicateRows());
        out.writeString(shard.reason());
    }

    private static Receipt.Shard readShard(ByteReader in) {
        return new Receipt.Shard(
                readInt(in), in.readVarUInt(), in.readEnum(Receipt.State.class), in.readVarUInt(), in.readString());
    }

    private static int readInt(ByteReader in) {
        return in.readVarUIntUpTo(Integer.MAX_VALUE);
    }
}
