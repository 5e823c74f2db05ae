package io.shardgate.node.dedup;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.DedupWindowKind;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ViewGraph;
import io.shardgate.settings.Settings;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A block ID to look up in a table's dedup windows, for one partition of a block.
 *
 * @param isToken whether the ID is made from a producer's token, and not from the rows
 * @param format1Hash the hash of the ID that format 1 gave these rows, if it was a different one
 * @param sentAt when the rows were accepted, in microseconds
 */
public record DedupLookup(
        DedupWindowKind window,
        BlockId id,
        boolean isToken,
        @Nullable Hash128 format1Hash,
        long sentAt) {
    /** The partition in the IDs of {@link #forViews}. No real partition has this ID. */
    public static final String FOR_VIEWS = "_views";

    /**
     * Returns the lookup for a block that is identified by a token. The computation of the ID is a stored format.
     *
     * @param followsClock whether the partition depends on {@code now()}. A retry may then fall into another partition,
     *     so the ID leaves the partition out
     */
    public static DedupLookup of(
            DedupWindowKind window, BlockIdentity identity, String partition, boolean followsClock, Instant sent) {
        UnaryOperator<Hash128> hashOf = token -> followsClock ? token : token.combine(partition);
        Hash128 former = identity.format1Token();
        return new DedupLookup(
                window,
                new BlockId(partition, hashOf.apply(identity.token()), identity.digest()),
                identity.kind() == BlockIdentity.Kind.GIVEN,
                former == null ? null : hashOf.apply(former),
                ChronoUnit.MICROS.between(Instant.EPOCH, sent));
    }

    /**
     * Returns the lookup for a block that only the targets of the table's views deduplicate. The targets' IDs depend on
     * which rows a shard got, so they are of no use to a shard that gets those rows under other weights. The source
     * table keeps this ID for such a shard to ask about. It stops matching when a target is emptied.
     */
    public static Optional<DedupLookup> forViews(
            LocalTable table, BlockIdentity identity, Settings settings, ViewGraph views) {
        if (identity.kind() != BlockIdentity.Kind.DERIVED || table.deduplicatesContent(table.windowFor(settings))) {
            return Optional.empty();
        }
        Hash128 hash = identity.token().combine(identity.digest());
        for (LocalTable target : views.storingTablesOf(table.name())) {
            hash = hash.combine(target.id().toString());
        }
        return Optional.of(new DedupLookup(DedupWindowKind.MAIN, new BlockId(FOR_VIEWS, hash, 0), true, null, 0));
    }

    /**
     * Returns the lookup for the idempotency key of a block's request. The key is recorded under the block's first
     * partition, so dropping that partition clears it.
     */
    public static Optional<DedupLookup> ofKey(BlockIdentity identity) {
        return Optional.ofNullable(identity.key())
                .map(key ->
                        new BlockId(identity.partitions().stream().findFirst().orElse(""), key.hash(), key.digest()))
                .map(id -> new DedupLookup(DedupWindowKind.KEYS, id, true, null, 0));
    }

    public static DedupLookup read(ByteReader in) {
        return new DedupLookup(
                DedupWindowKind.of(in.readByte()),
                BlockId.read(in),
                in.readByte() != 0,
                in.readOptional(() -> Hash128.read(in)),
                in.readVarUInt());
    }

    public void write(ByteWriter out) {
        out.writeByte(window.letter());
        id.write(out);
        out.writeByte(isToken ? 1 : 0);
        out.writeOptional(format1Hash, hash -> hash.write(out));
        out.writeVarUInt(sentAt);
    }
}
