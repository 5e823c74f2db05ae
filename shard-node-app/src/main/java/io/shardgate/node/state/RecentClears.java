package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.DedupWindowLimits;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/**
 * When the block IDs of a table's partitions were last cleared, for as long as a retry may take. The table's windows
 * cannot tell, because they forget a clear along with the IDs that it matched, and those may be none.
 */
public final class RecentClears {
    private static final long RETRY_MICROS = TimeUnit.MICROSECONDS.convert(DedupWindowLimits.RETRY_TIME);

    private final Map<String, Long> times = new TreeMap<>();

    /** Whether the partition has been cleared after the entry of this time. */
    public boolean hasAfter(String partition, long time) {
        return times.getOrDefault(partition, -1L) >= time
                || times.getOrDefault(BlockIdFilter.ALL_PARTITIONS, -1L) >= time;
    }

    void add(String partition, long time) {
        times.values().removeIf(earlier -> earlier < time - RETRY_MICROS);
        times.put(partition, time);
    }

    void write(ByteWriter out) {
        out.writeMap(times, out::writeString, out::writeVarUInt);
    }

    void read(ByteReader in) {
        times.putAll(in.readMap(in::readString, in::readVarUInt));
    }
}
