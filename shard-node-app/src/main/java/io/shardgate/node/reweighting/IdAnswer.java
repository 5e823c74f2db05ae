package io.shardgate.node.reweighting;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.window.Finding;
import java.util.List;

/**
 * A finding for each probe of an {@link IdQuery}. Version 1:
 *
 * <pre>version:1 oldestEpoch count finding…</pre>
 *
 * @param oldestEpoch the table's windows hold nothing from before this epoch, so there is no need to ask of those again
 */
public record IdAnswer(int oldestEpoch, List<Finding> findings) {
    private static final int VERSION = 1;

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeCount(oldestEpoch);
        out.writeAll(findings, finding -> out.writeString(finding.name()));
        return out.toBytes();
    }

    public static IdAnswer decode(byte[] bytes) {
        ByteReader in = new ByteReader("The answer to a query for block IDs", bytes);
        in.readVersion(VERSION);
        return new IdAnswer(in.readCountUpTo(Integer.MAX_VALUE), in.readAll(() -> in.readName(Finding.class)));
    }
}
