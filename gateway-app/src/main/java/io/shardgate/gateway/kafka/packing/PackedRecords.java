package io.shardgate.gateway.kafka.packing;

import io.shardgate.insert.Insert;
import java.util.List;
import java.util.stream.Stream;

/**
 * The pieces that some Kafka records were packed into, with counts of those records.
 *
 * @param emptyRecords how many records had a value that holds no rows
 */
public record PackedRecords(Insert insert, List<OffsetPiece> pieces, long records, long tombstones, long emptyRecords) {
    /** Appends later records, which must have been packed under the same schema and settings. */
    public PackedRecords and(PackedRecords later) {
        return new PackedRecords(
                insert,
                Stream.concat(pieces.stream(), later.pieces.stream()).toList(),
                records + later.records,
                tombstones + later.tombstones,
                emptyRecords + later.emptyRecords);
    }

    public long rows() {
        return pieces.stream().mapToLong(each -> each.piece().rows()).sum();
    }

    public long heapBytes() {
        return pieces.stream().mapToLong(each -> each.piece().heapBytes()).sum();
    }
}
