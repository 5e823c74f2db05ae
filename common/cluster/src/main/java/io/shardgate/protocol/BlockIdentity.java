package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.rowhash.Hash128;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a shard needs in order to recognise a producer's retry of a piece. The process that accepts a block assigns it,
 * in {@code BlockIdentityAssigner}. The shard derives from it one block ID for each partition.
 *
 * @param token identifies the block. It also seeds random defaults, so it is random where nothing is deduplicated.
 * @param digest with a producer's token, the digest of the block's rows, which tells a retry from a reuse of the token.
 *     Otherwise the digest of the rows' order if that matters, as in a Replacing table, or 0.
 * @param partitions the partitions of the whole block. A shard records a producer's token for each, even if it gets no
 *     rows of it.
 * @param clockColumns the columns in which {@code now()} filled a value
 * @param format1Token the token that format 1 would have given the block, if it differs, or for a direct insert the
 *     table before a change of its columns. A shard looks it up and never
 *     records it.
 * @param key the idempotency key of the block's request, if it has one
 */
public record BlockIdentity(
        Kind kind,
        Hash128 token,
        long digest,
        List<String> partitions,
        Set<String> clockColumns,
        @Nullable Hash128 format1Token,
        @Nullable IdempotencyKey key) {
    /** How the shard derives the block IDs. The constants' names are stored, so they must not change. */
    public enum Kind {
        /** The block is not deduplicated. */
        NONE,
        /** Each ID is the hash of a partition's values, after defaults and sorting. */
        CONTENT,
        /** The token is the hash of the rows as received, or is random if equal rows may be a deliberate repeat. */
        DERIVED,
        /** The token comes from the producer. */
        GIVEN
    }

    /**
     * The {@code Idempotency-Key} of a request.
     *
     * @param digest the digest of all the request's blocks, which is known only after the last has been read
     */
    public record IdempotencyKey(Hash128 hash, long digest) {

        public static ShardgateException reused() {
            return ErrorCode.BAD_ARGUMENTS
                    .exception("The Idempotency-Key has been used for other rows. Give each request a key of its own")
                    .withKind(ErrorKind.KEY_REUSED);
        }

        public static boolean isReuse(ShardgateException failure) {
            return failure.kind() == ErrorKind.KEY_REUSED;
        }
    }

    public BlockIdentity(Kind kind, Hash128 token, long digest, Set<String> clockColumns) {
        this(kind, token, digest, List.of(), clockColumns, null, null);
    }

    public BlockIdentity withPartitions(List<String> ids) {
        return new BlockIdentity(kind, token, digest, ids, clockColumns, format1Token, key);
    }

    public BlockIdentity withClockColumns(Set<String> columns) {
        return new BlockIdentity(kind, token, digest, partitions, columns, format1Token, key);
    }

    public BlockIdentity withFormat1Token(Hash128 former) {
        return new BlockIdentity(kind, token, digest, partitions, clockColumns, former, key);
    }

    public BlockIdentity withoutFormat1Token() {
        return new BlockIdentity(kind, token, digest, partitions, clockColumns, null, key);
    }

    /** Gives the block a separate token for each epoch, because under other weights a shard gets other rows of it. */
    public BlockIdentity inEpoch(int epoch) {
        return epoch == 0
                ? this
                : new BlockIdentity(
                        kind, token.combine("epoch").combine(epoch), digest, partitions, clockColumns, null, key);
    }

    /** Writes everything but the digest of the idempotency key, which is in the header of the {@link PackedPiece}. */
    void write(ByteWriter out, int version) {
        out.writeString(kind.name());
        token.write(out);
        out.writeVarUInt(digest);
        out.writeList(partitions, out::writeString);
        out.writeList(clockColumns, out::writeString);
        if (version > 1) {
            out.writeOptional(format1Token, hash -> hash.write(out));
            out.writeOptional(key, given -> given.hash().write(out));
        }
    }

    static BlockIdentity read(ByteReader in, int version, long requestDigest) {
        return new BlockIdentity(
                in.readEnum(Kind.class),
                Hash128.read(in),
                in.readVarUInt(),
                in.readList(in::readString),
                Set.copyOf(in.readList(in::readString)),
                version > 1 ? in.readOptional(() -> Hash128.read(in)) : null,
                version > 1 ? in.readOptional(() -> new IdempotencyKey(Hash128.read(in), requestDigest)) : null);
    }
}
