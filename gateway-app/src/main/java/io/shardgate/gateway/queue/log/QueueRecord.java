package io.shardgate.gateway.queue.log;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.LittleEndian;
import io.shardgate.protocol.PackedPiece;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;

/**
 * A piece in a queue. Version 1 is stored as:
 *
 * <pre>version:1 source:16 number:8 queuedAtMillis:8 length:4 pieceCrc:4 headCrc:4 piece</pre>
 *
 * The source is random and the same throughout a segment, so it also serves to find the next record after damage:
 * no producer can make rows look like one.
 */
public record QueueRecord(UUID source, long number, Instant queuedAt, PackedPiece piece) {
    public static final int HEAD_BYTES = 45;

    private static final int VERSION = 1;
    private static final String SUBJECT = "A queue record";

    /** A head that has passed its own checksum. */
    public record Header(UUID source, long number, Instant queuedAt, int length, int checksum) {
        public static Optional<Header> parse(byte[] bytes) {
            int checked = HEAD_BYTES - Integer.BYTES;
            if (bytes.length < HEAD_BYTES || Crc32c.of(bytes, 0, checked) != LittleEndian.readInt(bytes, checked)) {
                return Optional.empty();
            }
            ByteReader in = new ByteReader(SUBJECT, bytes);
            in.readVersion(VERSION);
            return Optional.of(new Header(
                    in.readUuid(), in.readLong(), Instant.ofEpochMilli(in.readLong()), in.readInt(), in.readInt()));
        }

        /** The record, if these bytes are the piece that the head describes. */
        public Optional<QueueRecord> with(byte[] piece) {
            return piece.length == length && Crc32c.of(piece) == checksum
                    ? Optional.of(new QueueRecord(source, number, queuedAt, new PackedPiece(piece)))
                    : Optional.empty();
        }
    }

    int bytes() {
        return HEAD_BYTES + piece.bytes().length;
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter(bytes());
        writeTo(out);
        return out.array();
    }

    void writeTo(ByteWriter out) {
        writeHead(out);
        out.writeRaw(piece.bytes(), 0, piece.bytes().length);
    }

    void writeHead(ByteWriter out) {
        int start = out.reserve(HEAD_BYTES);
        out.writeByte(VERSION);
        out.writeUuid(source);
        out.writeLong(number);
        out.writeLong(queuedAt.toEpochMilli());
        out.writeInt(piece.bytes().length);
        out.writeInt(Crc32c.of(piece.bytes()));
        out.writeInt(Crc32c.of(out.array(), start, out.size()));
    }
}
