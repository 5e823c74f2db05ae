package io.shardgate.node.store;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.part.Holdings;
import io.shardgate.node.state.Part;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parts that a replica holds, and how far it is in the log. Version 1:
 *
 * <pre>version:1 position count part…</pre>
 */
public record Inventory(long position, List<Part> parts) {
    private static final int VERSION = 1;

    /** The parts on this disk that are active or stand in for one. */
    public static Inventory of(Store store) {
        Holdings holdings = store.holdings();
        return store.ledger()
                .read(state -> new Inventory(
                        state.position(),
                        Stream.concat(
                                        state.parts().stream().filter(part -> holdings.has(part.name())),
                                        holdings.standIns().stream())
                                .toList()));
    }

    public static Inventory decode(byte[] bytes) {
        ByteReader in = new ByteReader("A list of parts", bytes);
        in.readVersion(VERSION);
        return new Inventory(in.readCount(), in.readAll(() -> Part.read(in)));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeCount(position);
        out.writeAll(parts, part -> part.write(out));
        return out.toBytes();
    }
}
