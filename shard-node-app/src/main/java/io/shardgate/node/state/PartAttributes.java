package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import org.jspecify.annotations.Nullable;

/**
 * What format 2 can record about a {@link Part} beyond format 1. Any of it may be absent, and all of it is until format 2
 * begins.
 *
 * @param origin present if the file was written for another table
 * @param epoch see {@link Part#epoch}
 */
public record PartAttributes(
        @Nullable PartOrigin origin, int epoch, @Nullable TtlBounds ttl) {
    public static final PartAttributes NONE = new PartAttributes(null, 0, null);

    public PartAttributes withOrigin(PartOrigin other) {
        return new PartAttributes(other, epoch, ttl);
    }

    public PartAttributes withEpoch(int other) {
        return new PartAttributes(origin, other, ttl);
    }

    public PartAttributes withTtl(@Nullable TtlBounds other) {
        return new PartAttributes(origin, epoch, other);
    }

    static PartAttributes read(ByteReader in) {
        return new PartAttributes(
                in.readOptional(() -> PartOrigin.read(in)),
                in.readVarUIntUpTo(Integer.MAX_VALUE),
                in.readOptional(() -> TtlBounds.read(in)));
    }

    void write(ByteWriter out) {
        out.writeOptional(origin, each -> each.write(out));
        out.writeVarUInt(epoch);
        out.writeOptional(ttl, each -> each.write(out));
    }
}
