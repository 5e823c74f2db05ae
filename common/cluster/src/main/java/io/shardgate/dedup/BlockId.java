package io.shardgate.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.rowhash.Hash128;

/**
 * The ID under which a dedup window remembers one partition of a block. A node derives it from the block's
 * {@code BlockIdentity}, which {@code BlockIdentityAssigner} assigns when the block is accepted.
 *
 * @param digest the digest of the rows if the hash comes from a producer's token, the digest of their order if that
 *     matters, and otherwise 0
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
