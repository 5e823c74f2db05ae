package io.shardgate.gateway.clickhouse.dedup.evidence;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.List;

/**
 * What one server showed after it had stored a batch. Comparing it with what the server shows later tells whether the
 * rows have been dropped since.
 *
 * @param replica the server's name in the topology
 * @param isPrompt whether it was read right after ClickHouse confirmed the batch
 * @param tables the batch's table, or the targets of its views if it is a Null table
 */
public record Footprint(String replica, boolean isPrompt, List<TableFootprint> tables) {
    public void write(ByteWriter out) {
        out.writeString(replica);
        out.writeByte(isPrompt ? 1 : 0);
        out.writeList(tables, table -> table.write(out));
    }

    public static Footprint read(ByteReader in) {
        return new Footprint(in.readString(), in.readByte() != 0, in.readList(() -> TableFootprint.read(in)));
    }
}
