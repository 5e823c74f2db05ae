package io.shardgate.node.store;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parts that a replica holds, and how far it is in the log. Version 1:
 *
 * <pre>version:1 position count part…</pre>
 */
public record PartInventory(long position, List<Part> parts) {
    private static final int VERSION = 1;

    /** The parts on this disk that are active or stand in for one. */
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
