package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimedId;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The IDs that one piece claims, which its seal keeps. How they are computed is a stored format. The layout is:
 *
 * <pre>version:1 checkedBelow [weight] hasRows:1 hash:16 digest [keyHash:16 keyDigest]</pre>
 *
 * <p>There is one ID for the block, and not one for each partition as on a node, since the gateway may not understand
 * the partition key. The partitions are asked of ClickHouse when the ID comes again.
 *
 * @param checkedBelow the end of the claims against which the piece was checked
 */
record PieceIds(
        long checkedBelow, ClaimedId block, @Nullable ClaimedId key) {
    private static final int VERSION = 1;

    static PieceIds of(Piece piece, List<Integer> weights, long checkedBelow) {
        BlockIdentity identity = piece.identity();
        boolean hasRows = piece.rows().rows() > 0;
        // Without a producer's token, the digest is that of the rows' order, and another order is another block.
        ClaimedId block = identity.kind() == BlockIdentity.Kind.GIVEN
                ? new ClaimedId(identity.token(), identity.digest(), false, hasRows, weights)
                : new ClaimedId(identity.token().combine(identity.digest()), 0, false, hasRows, weights);
        BlockIdentity.IdempotencyKey key = identity.key();
        return new PieceIds(
                checkedBelow,
                block,
                key == null ? null : new ClaimedId(key.hash(), key.digest(), true, hasRows, weights));
    }

    List<ClaimedId> all() {
        return key == null ? List.of(block) : List.of(block, key);
    }

    byte[] toBytes() {
        ByteWriter out = new ByteWriter(64);
        out.writeByte(VERSION);
        out.writeVarUInt(checkedBelow);
        out.writeList(block.weights(), weight -> out.writeVarUInt(weight));
        out.writeByte(block.hasRows() ? 1 : 0);
        Consumer<ClaimedId> writeId = id -> {
            id.hash().write(out);
            out.writeVarUInt(id.digest());
        };
        writeId.accept(block);
        out.writeOptional(key, writeId);
        return out.toBytes();
    }

    static PieceIds read(byte[] bytes) {
        ByteReader in = new ByteReader("The IDs of a sealed piece", bytes);
        in.readVersion(VERSION);
        long checkedBelow = in.readVarUInt();
        List<Integer> weights = in.readList(() -> in.readVarUIntUpTo(Integer.MAX_VALUE));
        boolean hasRows = in.readByte() != 0;
        return new PieceIds(
                checkedBelow,
                new ClaimedId(Hash128.read(in), in.readVarUInt(), false, hasRows, weights),
                in.readOptional(() -> new ClaimedId(Hash128.read(in), in.readVarUInt(), true, hasRows, weights)));
    }
}
