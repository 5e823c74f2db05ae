package io.shardgate.node.reweighting;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.dedup.DedupResult;
import java.util.List;

/**
 * The answer to a {@link BlockIdQuery}, with one result for each lookup. Version 1 is:
 *
 * <pre>version:1 oldestEpoch count finding…</pre>
 *
 * @param oldestEpoch the table's windows hold no ID from before this epoch, so earlier ones need not be asked about
 */
public record BlockIdAnswer(int oldestEpoch, List<DedupResult> results) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeVarUInt(oldestEpoch);
        out.writeList(results, result -> out.writeString(result.name()));
        return out.toBytes();
    }

    public static BlockIdAnswer decode(byte[] bytes) {
        ByteReader in = new ByteReader("The answer to a query for block IDs", bytes);
        in.readVersion(VERSION);
        return new BlockIdAnswer(
                in.readVarUIntUpTo(Integer.MAX_VALUE), in.readList(() -> in.readEnum(DedupResult.class)));
    }
}
