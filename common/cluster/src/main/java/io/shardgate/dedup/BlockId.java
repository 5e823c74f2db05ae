package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.rowhash.Hash128;

/**
 * What a dedup window remembers of one partition of a block.
 *
 * @param digest of the rows where a producer's token stands in for them, of their order where that matters, or 0
 */
public record BlockId(String partition, Hash128 hash, long digest) {
    public static BlockId read(ByteReader in) {
        return new BlockId(in.readString(), Hash128.read(in), in.readVarUInt());
    }

    public void write(ByteWriter out) {
        out.writeString(partition);
        hash.write(out);
        out.writeVarUInt(digest);
    }
}
