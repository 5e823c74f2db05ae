package io.shardgate.insert;

import io.shardgate.data.InputBlock;
import io.shardgate.data.LongColumn;
import io.shardgate.rows.Hash128;
import io.shardgate.rows.RowHashes;
import io.shardgate.wire.Identity;
import io.shardgate.wire.Piece;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A block as the producer sent it, with what names it. */
final class ReceivedBlock {
    private final InputBlock input;
    private final Identity identity;
    private final @Nullable Origin origin;
    private final Hash128 routingToken;
    private final Set<String> volatileColumns;
    private @Nullable RowHashes hashes;
    private long @Nullable [] seeds;

    /**
     * @param hashes those of the input, if they have been computed
     * @param routingToken picks the shards where the rows do not, and is the same in every retry
     * @param volatileColumns those whose values a retry may not repeat
     */
    ReceivedBlock(
            InputBlock input,
            @Nullable RowHashes hashes,
            Identity identity,
            Hash128 routingToken,
            Set<String> volatileColumns) {
        this(input, identity, null, routingToken, volatileColumns);
        this.hashes = hashes;
    }

    private ReceivedBlock(
            InputBlock input,
            Identity identity,
            @Nullable Origin origin,
            Hash128 routingToken,
            Set<String> volatileColumns) {
        this.input = input;
        this.identity = identity;
        this.origin = origin;
        this.routingToken = routingToken;
        this.volatileColumns = volatileColumns;
    }

    /** Offsets tell these rows from others, so nothing is deduplicated by value. */
    static ReceivedBlock ofRecords(InputBlock input, Origin origin) {
        LongColumn offsets = origin.offsets();
        Hash128 token = origin.source().and(offsets.size() == 0 ? -1 : offsets.get(0));
        return new ReceivedBlock(input, new Identity(Identity.Kind.NONE, token, 0, Set.of()), origin, token, Set.of());
    }

    @Nullable
    Origin origin() {
        return origin;
    }

    LongColumn offsets() {
        return origin == null ? Piece.NO_OFFSETS : origin.offsets();
    }

    InputBlock input() {
        return input;
    }

    Identity identity() {
        return identity;
    }

    Hash128 routingToken() {
        return routingToken;
    }

    Set<String> volatileColumns() {
        return volatileColumns;
    }

    /** The seeds of the random defaults. */
    long[] seeds() {
        if (seeds == null) {
            seeds = seedsFrom(identity.token());
        }
        return seeds;
    }

    /** The seeds of a random sharding key. */
    long[] routingSeeds() {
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
