package io.shardgate.gateway.kafka;

import io.shardgate.gateway.delivery.Relay;
import io.shardgate.insert.Insert;
import java.util.List;
import java.util.stream.Stream;

/**
 * What some records have become.
 *
 * @param emptyRecords those with a value that holds no rows
 */
record Packed(Insert insert, List<Relay.Load> loads, long records, long tombstones, long emptyRecords) {
    /** @param later under the same schema and settings */
    Packed and(Packed later) {
        return new Packed(
                insert,
                Stream.concat(loads.stream(), later.loads.stream()).toList(),
                records + later.records,
                tombstones + later.tombstones,
                emptyRecords + later.emptyRecords);
    }

    long rows() {
        return loads.stream().mapToLong(load -> load.piece().rows()).sum();
    }

    long heapBytes() {
        return loads.stream().mapToLong(load -> load.piece().heapBytes()).sum();
    }
}
