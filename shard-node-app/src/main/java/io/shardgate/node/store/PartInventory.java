package io.shardgate.node.store;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import java.util.List;
import java.util.stream.Stream;

/**
 * A list of the parts that a replica holds, with the replica's position in the log. Version 1 is:
 *
 * <pre>version:1 position count part…</pre>
 */
public record PartInventory(long position, List<Part> parts) {
    private static final int VERSION = 1;

    /** Lists the active parts that are on this disk, and the fallback parts of those that are missing. */
    public static PartInventory of(TableStore store) {
        LocalParts localParts = store.localParts();
        return store.stateMachine()
                .read(state -> new PartInventory(
                        state.position(),
                        Stream.concat(
                                        state.parts().stream().filter(part -> localParts.has(part.name())),
                                        localParts.fallbackParts().stream())
                                .toList()));
    }

    public static PartInventory decode(byte[] bytes) {
        ByteReader in = new ByteReader("A list of parts", bytes);
        in.readVersion(VERSION);
        return new PartInventory(in.readVarUInt(), in.readList(() -> Part.read(in)));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeVarUInt(position);
        out.writeList(parts, part -> part.write(out));
        return out.toBytes();
    }
}
