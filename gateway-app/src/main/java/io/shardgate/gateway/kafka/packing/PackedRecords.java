package io.shardgate.gateway.kafka.packing;

import io.shardgate.gateway.delivery.foreground.OffsetDelivery;
import io.shardgate.insert.Insert;
import java.util.List;
import java.util.stream.Stream;

/**
 * What some records have become.
 *
 * @param emptyRecords those with a value that holds no rows
 */
public record PackedRecords(
        Insert insert, List<OffsetDelivery.OffsetPiece> pieces, long records, long tombstones, long emptyRecords) {
    /** @param later under the same schema and settings */
    public PackedRecords and(PackedRecords later) {
        return new PackedRecords(
                insert,
                Stream.concat(pieces.stream(), later.pieces.stream()).toList(),
                records + later.records,
                tombstones + later.tombstones,
                emptyRecords + later.emptyRecords);
    }

    public long rows() {
        return pieces.stream().mapToLong(load -> load.piece().rows()).sum();
    }

    public long heapBytes() {
        return pieces.stream().mapToLong(load -> load.piece().heapBytes()).sum();
    }
}
