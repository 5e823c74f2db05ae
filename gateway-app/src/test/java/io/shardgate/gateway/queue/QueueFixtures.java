package io.shardgate.gateway.queue;

import io.shardgate.block.Block;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.gateway.batching.BatchBuilder;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.PackedPiece;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DistributedTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

public final class QueueFixtures {
    static final TableName TABLE = new TableName("db", "local");

    private QueueFixtures() {}

    public static PackedPiece of(int insert, long[] ids) {
        return PackedPiece.of(new Piece(
                new UUID(0, insert),
                0,
                TABLE,
                1,
                Instant.EPOCH,
                new BlockIdentity(BlockIdentity.Kind.NONE, Hash128.ZERO, 0, Set.of()),
                PiecePlacement.FIXED,
                Map.of(),
                new Block(List.of(new Field("id", SimpleType.UINT64)), List.of(new LongColumn(ids)), ids.length),
                Piece.NO_OFFSETS));
    }

    /** Queues one piece for the first shard, and returns that queue once the piece is durable. */
    public static ShardQueue insert(QueueStore queues, DistributedTable table, long... ids) throws IOException {
        PackedPiece piece = of((int) ids[0], ids);
        try (QueueStore.Reservation reservation = queues.reserve(table, piece.bytes().length)) {
            ShardQueue queue = reservation.queueFor(1, 0, 0);
            queue.append(piece, Instant.EPOCH);
            Deadline.NEVER.await(queue.requestFsync());
            return queue;
        }
    }

    static DistributedTable table(String name, String settings) {
        Statement create = SqlParser.statement("CREATE TABLE " + name
                + " (id UInt64) ENGINE = Distributed(c, default, local, id)"
                + (settings.isEmpty() ? "" : " SETTINGS " + settings));
        Schema schema =
                SchemaChange.apply(Schema.INITIAL, (Statement.Ddl) create, "default", (select, within) -> List.of());
        return (DistributedTable) schema.table(new TableName("default", name));
    }

    /** The numbers of the records that the queue gives a sender. */
    static List<Long> drain(ShardQueue queue) throws IOException {
        queue.setDestinations(Set.of(Outbox.ANY_REPLICA));
        Outbox outbox = queue.outboxes().iterator().next();
        List<Long> numbers = new ArrayList<>();
        while (outbox.unsentRecords() > 0) {
            for (Outbox.UnsentRecord pending :
                    outbox.read(Long.MAX_VALUE, BatchBuilder.forQueued(new MemoryBudget(1 << 20), 0))) {
                numbers.add(pending.record().number());
                outbox.advance(pending.after());
            }
        }
        return numbers;
    }
}
