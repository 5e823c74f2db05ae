package io.shardgate.gateway.queue;

import io.shardgate.data.Block;
import io.shardgate.data.Field;
import io.shardgate.data.LongColumn;
import io.shardgate.data.SimpleType;
import io.shardgate.rows.Hash128;
import io.shardgate.sql.TableName;
import io.shardgate.wire.BatchRoom;
import io.shardgate.wire.Identity;
import io.shardgate.wire.PackedPiece;
import io.shardgate.wire.Piece;
import io.shardgate.wire.Placement;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

final class Pieces {
    static final TableName TABLE = new TableName("db", "local");

    private Pieces() {}

    static PackedPiece of(int insert, long[] ids) {
        return PackedPiece.of(new Piece(
                new UUID(0, insert),
                0,
                TABLE,
                1,
                Instant.EPOCH,
                new Identity(Identity.Kind.NONE, Hash128.ZERO, 0, Set.of()),
                Placement.FIXED,
                Map.of(),
                new Block(List.of(new Field("id", SimpleType.UINT64)), List.of(new LongColumn(ids)), ids.length),
                Piece.NO_OFFSETS));
    }

    /** The numbers of the records that the queue gives a sender. */
    static List<Long> drain(ShardQueue queue) throws IOException {
        queue.deliverTo(Set.of(Outbox.ANY_REPLICA));
        Outbox outbox = queue.outboxes().iterator().next();
        List<Long> numbers = new ArrayList<>();
        while (outbox.unsentRecords() > 0) {
            for (Outbox.Pending pending : outbox.read(Long.MAX_VALUE, new BatchRoom())) {
                numbers.add(pending.record().number());
                outbox.advance(pending.after());
            }
        }
        return numbers;
    }
}
