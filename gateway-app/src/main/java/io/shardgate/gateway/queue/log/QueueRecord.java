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
 * A piece as a queue stores it. Version 1 is:
 *
 * <pre>version:1 source:16 number:8 queuedAtMillis:8 length:4 pieceCrc:4 headerCrc:4 piece</pre>
 *
 * <p>The source ID is the same throughout a segment, so a reader uses it to find the next record after damage. It is
 * random, so no producer can make rows look like a record.
 */
public record QueueRecord(UUID source, long number, Instant queuedAt, PackedPiece piece) {
    public static final int HEADER_BYTES = 45;

    private static final int VERSION = 1;
    private static final String SUBJECT = "A queue record";

    /** A record's header whose own checksum is right. */
    public record Header(UUID source, long number, Instant queuedAt, int length, int checksum) {
        public static Optional<Header> parse(byte[] bytes) {
            int checked = HEADER_BYTES - Integer.BYTES;
            if (bytes.length < HEADER_BYTES || Crc32c.of(bytes, 0, checked) != LittleEndian.readInt(bytes, checked)) {
                return Optional.empty();
            }
            ByteReader in = new ByteReader(SUBJECT, bytes);
            in.readVersion(VERSION);
            return Optional.of(new Header(
                    in.readUuid(), in.readLong(), Instant.ofEpochMilli(in.readLong()), in.readInt(), in.readInt()));
        }

        /** Returns the record, if the bytes have the length and checksum that the header gives. */
        public Optional<QueueRecord> with(byte[] piece) {
            return piece.length == length && Crc32c.of(piece) == checksum
                    ? Optional.of(new QueueRecord(source, number, queuedAt, new PackedPiece(piece)))
                    : Optional.empty();
        }
    }

    int bytes() {
        return HEADER_BYTES + piece.bytes().length;
    }

    public byte[] encode() {
        ByteWriter out = new ByteWriter(bytes());
        writeTo(out);
        return out.array();
    }

    void writeTo(ByteWriter out) {
        writeHeader(out);
        out.writeRaw(piece.bytes(), 0, piece.bytes().length);
    }

    void writeHeader(ByteWriter out) {
        int start = out.reserve(HEADER_BYTES);
        out.writeByte(VERSION);
        out.writeUuid(source);
        out.writeLong(number);
        out.writeLong(queuedAt.toEpochMilli());
        out.writeInt(piece.bytes().length);
        out.writeInt(Crc32c.of(piece.bytes()));
        out.writeInt(Crc32c.of(out.array(), start, out.size()));
    }
}
