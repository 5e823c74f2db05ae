package io.shardgate.protocol;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.binary.PooledByteArray;
import io.shardgate.column.LongColumn;
import io.shardgate.compression.Lz4Blocks;
import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import net.jpountz.lz4.LZ4Exception;

/**
 * A {@link Piece} in the encoding in which it is queued and sent. The header is not compressed, so that a sender can
 * read it cheaply, and the body is one LZ4 block. Version 1 lacks the fields in brackets, and is written until the
 * cluster has switched to format 2.
 *
 * <pre>
 * version:1 insert:16 block:4 rows:4 heapBytes:4 unpackedBytes:4 [requestDigest:8]
 * table [schemaVersion] time identity [placement] settings rows[, with column IDs] offsets
 * </pre>
 */
public final class PackedPiece {
    /** The largest size of a piece. No piece of a 32 MiB block comes near it, so a larger size means damage. */
    public static final int MAX_BYTES = 256 << 20;

    private static final int VERSION = 2;
    private static final String SUBJECT = "A piece";
    private static final int SHORT_HEAD_BYTES = 33;
    private static final int HEAD_BYTES = SHORT_HEAD_BYTES + Long.BYTES;
    private static final int MAX_LZ4_RATIO = 255;
    private static final int USUAL_OVERHEAD_BYTES = 384;

    private final byte[] bytes;
    private final int version;
    private final UUID insert;
    private final int block;
    private final int rows;
    private final int heapBytes;
    private final int unpackedBytes;

    public PackedPiece(byte[] bytes) {
        this.bytes = bytes;
        ByteReader in = new ByteReader(SUBJECT, bytes);
        version = in.readVersion(VERSION);
        insert = in.readUuid();
        block = in.readInt();
        rows = in.readInt();
        heapBytes = in.readInt();
        unpackedBytes = in.readInt();
        in.consume(headBytes() - SHORT_HEAD_BYTES);
        if (heapBytes < 0
                || unpackedBytes < 0
                || unpackedBytes > Math.min(MAX_BYTES, (long) MAX_LZ4_RATIO * in.remaining())) {
            throw in.damaged("it claims to hold " + unpackedBytes + " bytes");
        }
    }

    public static PackedPiece of(Piece piece) {
        long heapBytes = piece.rows().byteSize();
        if (heapBytes > MAX_BYTES / 2) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "With its defaults filled in, a block takes " + (heapBytes >> 20) + " MiB, and the limit is "
                            + (MAX_BYTES >> 21) + " MiB. Lower max_insert_block_size and min_insert_block_size_rows");
        }
        try (PooledByteArray scratch = new PooledByteArray((int) (heapBytes + heapBytes / 64) + USUAL_OVERHEAD_BYTES)) {
            ByteWriter body = new ByteWriter(scratch.array());
            writeBody(piece, body);
            return pack(piece, (int) heapBytes, body);
        }
    }

    /**
     * Converts a foreground piece of version 1 to version 2, so that a shard can reject it if the weights have changed.
     */
    public PackedPiece upgradedForForeground(long upgradedAt) {
        if (version > 1 || upgradedAt == 0) {
            return this;
        }
        Piece old = unpack();
        return of(new Piece(
                old.insertId(),
                old.blockNumber(),
                old.table(),
                upgradedAt,
                old.time(),
                old.identity(),
                new PiecePlacement(PiecePlacement.Mode.FOREGROUND, 0),
                old.settings(),
                old.rows(),
                old.offsets()));
    }

    private static int versionFor(Piece piece) {
        return piece.schemaVersion() == 0 ? 1 : VERSION;
    }

    private static BlockCodec blockCodecOf(int version) {
        return version > 1 ? BlockCodec.WITH_IDS : BlockCodec.WITHOUT_IDS;
    }

    private static void writeBody(Piece piece, ByteWriter body) {
        body.writeString(piece.table().database());
        body.writeString(piece.table().table());

        if (versionFor(piece) > 1) {
            body.writeVarUInt(piece.schemaVersion());
        }
        body.writeVarUInt(ChronoUnit.MICROS.between(Instant.EPOCH, piece.time()));
        piece.identity().write(body, versionFor(piece));
        if (versionFor(piece) > 1) {
            piece.placement().write(body);
        }
        body.writeMap(piece.settings(), body::writeString, body::writeString);
        blockCodecOf(versionFor(piece)).write(piece.rows(), body);
        body.writeVarUInt(piece.offsets().size());
        ColumnCodecSelector.NUMBERS.write(piece.offsets(), body);
    }

    private static PackedPiece pack(Piece piece, int heapBytes, ByteWriter body) {
        try (PooledByteArray scratch = new PooledByteArray(HEAD_BYTES + Lz4Blocks.maxCompressedLength(body.size()))) {
            ByteWriter out = new ByteWriter(scratch.array());
            out.writeByte(versionFor(piece));
            out.writeUuid(piece.insertId());
            out.writeInt(piece.blockNumber());
            out.writeInt(piece.rows().rows());
            out.writeInt(heapBytes);
            out.writeInt(body.size());
            if (versionFor(piece) > 1) {
                BlockIdentity.IdempotencyKey key = piece.identity().key();
                out.writeLong(key == null ? 0 : key.digest());
            }
            Lz4Blocks.compress(body.array(), body.size(), out);
            return new PackedPiece(scratch.copyOfPrefix(out.size()));
        }
    }

    /** Writes the digest of the idempotency key into the header. It is not known yet when the piece is packed. */
    public void setRequestDigest(long digest) {
        if (version > 1) {
            LittleEndian.writeLong(bytes, SHORT_HEAD_BYTES, digest);
        }
    }

    public Piece unpack() {
        try (PooledByteArray scratch = new PooledByteArray(unpackedBytes)) {
            ByteReader in = new ByteReader(SUBJECT, scratch.array(), unpackedBytes);
            try {
                if (Lz4Blocks.DECOMPRESSOR.decompress(
                                bytes, headBytes(), bytes.length - headBytes(), in.array(), 0, unpackedBytes)
                        != unpackedBytes) {
                    throw in.damaged("it is shorter than it claims");
                }
            } catch (LZ4Exception malformed) {
                throw in.damaged(String.valueOf(malformed.getMessage()));
            }
            return readBody(in);
        }
    }

    private int headBytes() {
        return version > 1 ? HEAD_BYTES : SHORT_HEAD_BYTES;
    }

    private Piece readBody(ByteReader in) {
        return new Piece(
                insert,
                block,
                new TableName(in.readString(), in.readString()),
                version > 1 ? in.readVarUInt() : 0,
                Instant.EPOCH.plus(in.readVarUInt(), ChronoUnit.MICROS),
                BlockIdentity.read(in, version, version > 1 ? LittleEndian.readLong(bytes, SHORT_HEAD_BYTES) : 0),
                version > 1 ? PiecePlacement.read(in, rows) : PiecePlacement.FIXED,
                in.readMap(in::readString, in::readString),
                blockCodecOf(version).read(in),
                (LongColumn) ColumnCodecSelector.NUMBERS.read(in.readVarUIntUpTo(rows), in));
    }

    public byte[] bytes() {
        return bytes;
    }

    public UUID insert() {
        return insert;
    }

    public int block() {
        return block;
    }

    public int rows() {
        return rows;
    }

    /** The memory that the rows take once unpacked. */
    public int heapBytes() {
        return heapBytes;
    }
}
