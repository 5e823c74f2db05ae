package io.shardgate.node.window;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.BlockId;
import io.shardgate.rows.Hash128;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.WindowKind;
import io.shardgate.settings.Settings;
import io.shardgate.wire.Identity;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * What is looked for in a table's windows, for one partition of a block.
 *
 * @param isToken whether the ID is made of a producer's token
 * @param format1Hash that of the ID which format 1 gave these rows, if that was another
 * @param sentAt when the rows were accepted, in microseconds
 */
public record Probe(
        WindowKind window,
        BlockId id,
        boolean isToken,
        @Nullable Hash128 format1Hash,
        long sentAt) {
    /** Stands for the partition in the IDs of {@link #forViews}. No partition has such an ID. */
    public static final String FOR_VIEWS = "_views";

    /**
     * For a block that is known by a token. How its ID is computed is a stored format.
     *
     * @param followsClock whether a retry's rows may be in another partition, so that the token is matched alone
     */
    public static Probe of(WindowKind window, Identity identity, String partition, boolean followsClock, Instant sent) {
        UnaryOperator<Hash128> hashOf = token -> followsClock ? token : token.and(partition);
        Hash128 former = identity.format1Token();
        return new Probe(
                window,
                new BlockId(partition, hashOf.apply(identity.token()), identity.digest()),
                identity.kind() == Identity.Kind.GIVEN,
                former == null ? null : hashOf.apply(former),
                ChronoUnit.MICROS.between(Instant.EPOCH, sent));
    }

    /**
     * For a block that only the targets of a table's views deduplicate. Their IDs depend on which rows a shard got, so the
     * table keeps this one for the shards that get those rows under other weights. It lapses if a target is emptied.
     */
    public static Optional<Probe> forViews(LocalTable table, Identity identity, Settings settings, ViewGraph views) {
        if (identity.kind() != Identity.Kind.DERIVED || table.deduplicatesContent(table.windowFor(settings))) {
            return Optional.empty();
        }
        Hash128 hash = identity.token().and(identity.digest());
        for (LocalTable target : views.storesOf(table.name())) {
            hash = hash.and(target.id().toString());
        }
        return Optional.of(new Probe(WindowKind.MAIN, new BlockId(FOR_VIEWS, hash, 0), true, null, 0));
    }

    /** For the idempotency key of a block's request. It goes with the block's first partition, should that be dropped. */
    public static Optional<Probe> ofKey(Identity identity) {
        return Optional.ofNullable(identity.key())
                .map(key ->
                        new BlockId(identity.partitions().stream().findFirst().orElse(""), key.hash(), key.digest()))
                .map(id -> new Probe(WindowKind.KEYS, id, true, null, 0));
    }

    public static Probe read(ByteReader in) {
        return new Probe(
                WindowKind.of(in.readByte()),
                BlockId.read(in),
                in.readByte() != 0,
                in.readOptional(() -> Hash128.read(in)),
                in.readCount());
    }

    public void write(ByteWriter out) {
        out.writeByte(window.letter());
        id.write(out);
        out.writeByte(isToken ? 1 : 0);
        out.writeOptional(format1Hash, hash -> hash.write(out));
        out.writeCount(sentAt);
    }
}
