package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.DedupWindowKind;
import java.util.UUID;

/** Identifies one dedup window of one table. */
public record DedupWindowKey(UUID table, DedupWindowKind kind) {
    public static DedupWindowKey read(ByteReader in) {
        return new DedupWindowKey(in.readUuid(), DedupWindowKind.of(in.readByte()));
    }

    public void write(ByteWriter out) {
        out.writeUuid(table);
        out.writeByte(kind.letter());
    }
}
