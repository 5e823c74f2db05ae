package io.shardgate.node.store;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.node.part.LocalParts;
import io.shardgate.node.state.Part;
import io.shardgate.node.state.PartName;
import io.shardgate.node.state.StoreState;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A list of the parts that a replica holds, with the replica's position in the log.
 *
 * <pre>version:1 position count part…</pre>
 *
 * <p>Version 2 adds the parts' attributes, and is written only if a part has some.
 */
public record PartInventory(long position, List<Part> parts) {
    private static final int VERSION = 2;

    /** Lists the state's parts that are on this disk or can be linked to, and the fallback parts of those that are missing. */
    public static PartInventory of(TableStore store) {
        LocalParts localParts = store.localParts();
        return store.stateMachine()
                .read(state -> new PartInventory(
                        state.position(),
                        Stream.concat(
                                        state.parts().stream()
                                                .filter(Predicate.not(state.stagedParts()::contains))
                                                .filter(part -> localParts.has(part.name())
                                                        || localParts
                                                                .linkTarget(part)
                                                                .isPresent()),
                                        localParts.fallbackParts().stream())
                                .toList()));
    }

    /** Returns the listed parts that may stand in for others, because no mutation has superseded them since. */
    public List<Part> standIns(StoreState state) {
        return parts.stream()
                .filter(part -> !state.table(part.name().table()).mutations().hasSuperseded(part, position))
                .toList();
    }

    public boolean listsAll(List<Part> wanted) {
        Set<PartName> listed = parts.stream().map(Part::name).collect(Collectors.toSet());
        return wanted.stream().map(Part::name).allMatch(listed::contains);
    }

    public static PartInventory decode(byte[] bytes) {
        ByteReader in = new ByteReader("A list of parts", bytes);
        boolean hasAttributes = in.readVersion(VERSION) > 1;
        return new PartInventory(
                in.readVarUInt(), in.readList(() -> hasAttributes ? Part.read(in) : Part.readFormat1(in)));
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter();
        boolean hasAttributes = parts.stream().anyMatch(Part::hasAttributes);
        out.writeByte(hasAttributes ? VERSION : 1);
        out.writeVarUInt(position);
        out.writeList(parts, hasAttributes ? part -> part.write(out) : part -> part.writeFormat1(out));
        return out.toBytes();
    }
}
