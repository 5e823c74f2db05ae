package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.schema.WindowKind;
import java.util.UUID;

/** Names one dedup window. */
public record WindowKey(UUID table, WindowKind kind) {
    public static WindowKey read(ByteReader in) {
        return new WindowKey(in.readUuid(), WindowKind.of(in.readByte()));
    }

    public void write(ByteWriter out) {
        out.writeUuid(table);
        out.writeByte(kind.letter());
    }
}
