package io.shardgate.insert.blockid;

import io.shardgate.block.InputBlock;
import io.shardgate.column.LongColumn;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A block as the producer sent it, before defaults, together with the identity that it has been assigned. */
public final class IdentifiedBlock {
    private final InputBlock input;
    private final BlockIdentity identity;
    private final @Nullable RecordOrigin origin;
    private final Hash128 routingToken;
    private final Set<String> volatileColumns;
    private @Nullable RowHashes hashes;
    private long @Nullable [] seeds;

    /**
     * @param hashes the row hashes of the input, if they have been computed already
     * @param routingToken picks the shards where the rows' values do not, and is the same in every retry
     * @param volatileColumns the columns whose values may differ in a retry
     */
    IdentifiedBlock(
            InputBlock input,
            @Nullable RowHashes hashes,
            BlockIdentity identity,
            Hash128 routingToken,
            Set<String> volatileColumns) {
        this(input, identity, null, routingToken, volatileColumns);
        this.hashes = hashes;
    }

    private IdentifiedBlock(
            InputBlock input,
            BlockIdentity identity,
            @Nullable RecordOrigin origin,
            Hash128 routingToken,
            Set<String> volatileColumns) {
        this.input = input;
        this.identity = identity;
        this.origin = origin;
        this.routingToken = routingToken;
        this.volatileColumns = volatileColumns;
    }

    /** Identifies a block of Kafka records. Shards recognise those by their offsets, so the block gets no block ID. */
    public static IdentifiedBlock ofRecords(InputBlock input, RecordOrigin origin) {
        LongColumn offsets = origin.offsets();
        Hash128 token = origin.source().combine(offsets.size() == 0 ? -1 : offsets.get(0));
        return new IdentifiedBlock(
                input, new BlockIdentity(BlockIdentity.Kind.NONE, token, 0, Set.of()), origin, token, Set.of());
    }

    public @Nullable RecordOrigin origin() {
        return origin;
    }

    public LongColumn offsets() {
        return origin == null ? Piece.NO_OFFSETS : origin.offsets();
    }

    public InputBlock input() {
        return input;
    }

    public BlockIdentity identity() {
        return identity;
    }

    public Hash128 routingToken() {
        return routingToken;
    }

    public Set<String> volatileColumns() {
        return volatileColumns;
    }

    /** The seeds for random defaults, two words for each row. */
    public long[] seeds() {
        if (seeds == null) {
            seeds = seedsFrom(identity.token());
        }
        return seeds;
    }

    /** The seeds for a random sharding key, two words for each row. */
    public long[] routingSeeds() {
        return routingToken.equals(identity.token()) ? seeds() : seedsFrom(routingToken);
    }

    private long[] seedsFrom(Hash128 token) {
        if (origin != null) {
            return RowHashes.seeds(origin.source(), origin.offsets());
        }
        if (hashes == null) {
            hashes = RowHashes.of(input);
        }
        return hashes.seeds(token);
    }
}
