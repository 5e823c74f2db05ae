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
 * How a shard recognises a producer's retry of a piece.
 *
 * @param token also seeds the random defaults, so it is random itself where nothing is deduplicated
 * @param digest with a producer's token, that of the whole block's rows, which tells a retry from a reuse. Otherwise
 *     that of the rows' order where the last row wins, or 0.
 * @param partitions those of the whole block, for which a producer's token is recorded even without rows
 * @param clockColumns the columns in which {@code now()} filled a value
 * @param format1Token the token that format 1 gave the block, if that was another. It is checked, and never recorded.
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
    /** Stored by name. */
    public enum Kind {
        /** Neither checked nor recorded. */
        NONE,
        /** By each partition's values, after defaults and sorting. */
        CONTENT,
        /** By a token that was derived from the rows as received, or drawn for a block whose rows may be repeated. */
        DERIVED,
        /** By the producer's token. */
        GIVEN
    }

    /** @param digest of all the request's blocks, which is known only once the last has been read */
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

    public BlockIdentity inPartitions(List<String> ids) {
        return new BlockIdentity(kind, token, digest, ids, clockColumns, format1Token, key);
    }

    public BlockIdentity withClockColumns(Set<String> columns) {
        return new BlockIdentity(kind, token, digest, partitions, columns, format1Token, key);
    }

    public BlockIdentity withoutFormat1Token() {
        return new BlockIdentity(kind, token, digest, partitions, clockColumns, null, key);
    }

    /** A shard gets other rows of a block under other weights, so each epoch of the weights has IDs of its own. */
    public BlockIdentity inEpoch(int epoch) {
        return epoch == 0
                ? this
                : new BlockIdentity(
                        kind, token.combine("epoch").combine(epoch), digest, partitions, clockColumns, null, key);
    }

    /** The key's digest is not written here, but in the head of the {@link PackedPiece}. */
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
