package io.shardgate.gateway.queue.parking;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.LittleEndian;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.log.QueueRecord;
import io.shardgate.io.DurableFiles;
import io.shardgate.protocol.FailureCodec;
import io.shardgate.protocol.PackedPiece;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;

/**
 * A piece that its shard refused. Its file, in version 1, is {@code length:4 crc:4 note record}. The note holds this
 * record's fields and can be read without the rows. The queue record follows unchanged.
 *
 * @param bytes the size of the queue record
 * @param schemaVersion the version of the schema under which the piece was refused
 */
public record ParkedPiece(
        Path file,
        UUID source,
        long number,
        UUID insert,
        int block,
        int rows,
        long bytes,
        Instant queuedAt,
        Instant refusedAt,
        long schemaVersion,
        ShardgateException reason) {
    private static final int VERSION = 1;
    private static final int PREFIX_BYTES = 8;

    /** Whether it was refused under an older schema than this, and so is to be sent again. */
    public boolean isDue(long currentVersion) {
        return schemaVersion < currentVersion;
    }

    /** Writes the piece's file. The caller must fsync the folder to make its name durable. */
    static ParkedPiece write(
            Path folder, QueueRecord record, ShardgateException reason, long schemaVersion, Instant now)
            throws IOException {
        byte[] encoded = record.encode();
        PackedPiece piece = record.piece();
        ParkedPiece parked = new ParkedPiece(
                fileIn(folder, record.source(), record.number()),
                record.source(),
                record.number(),
                piece.insert(),
                piece.block(),
                piece.rows(),
                encoded.length,
                record.queuedAt(),
                now,
                schemaVersion,
                reason);
        byte[] note = parked.note();
        ByteWriter prefix = new ByteWriter(PREFIX_BYTES);
        prefix.writeInt(note.length);
        prefix.writeInt(Crc32c.of(note));
        DurableFiles.replaceWithoutFolderSync(parked.file, out -> {
            out.write(prefix.array());
            out.write(note);
            out.write(encoded);
        });
        return parked;
    }

    static Path fileIn(Path folder, UUID source, long number) {
        return folder.resolve(String.format(Locale.ROOT, "%019d-%s.parked", number, source));
    }

    /** The piece that a file describes, unless its note is damaged. */
    static Optional<ParkedPiece> read(Path file) throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            return readNote(stream).map(note -> {
                ByteReader in = new ByteReader("A parked piece", note);
                in.readVersion(VERSION);
                return new ParkedPiece(
                        file,
                        in.readUuid(),
                        in.readLong(),
                        in.readUuid(),
                        in.readInt(),
                        in.readInt(),
                        in.readLong(),
                        Instant.ofEpochMilli(in.readLong()),
                        Instant.ofEpochMilli(in.readLong()),
                        in.readLong(),
                        FailureCodec.read(in));
            });
        }
    }

    /** Reads the queue record, or returns nothing if it is damaged. */
    Optional<QueueRecord> load() throws IOException {
        try (InputStream stream = Files.newInputStream(file)) {
            Optional<QueueRecord.Header> head = readNote(stream).isEmpty()
                    ? Optional.empty()
                    : QueueRecord.Header.parse(stream.readNBytes(QueueRecord.HEADER_BYTES));
            return head.isEmpty()
                    ? Optional.empty()
                    : head.get().with(stream.readNBytes(head.get().length()));
        }
    }

    ParkedPiece refusedUnder(long version, Instant time) {
        return new ParkedPiece(file, source, number, insert, block, rows, bytes, queuedAt, time, version, reason);
    }

    private byte[] note() {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeUuid(source);
        out.writeLong(number);
        out.writeUuid(insert);
        out.writeInt(block);
        out.writeInt(rows);
        out.writeLong(bytes);
        out.writeLong(queuedAt.toEpochMilli());
        out.writeLong(refusedAt.toEpochMilli());
        out.writeLong(schemaVersion);
        FailureCodec.write(reason, out);
        return out.toBytes();
    }

    private static Optional<byte[]> readNote(InputStream stream) throws IOException {
        byte[] prefix = Arrays.copyOf(stream.readNBytes(PREFIX_BYTES), PREFIX_BYTES);
        byte[] note = stream.readNBytes(Math.max(0, LittleEndian.readInt(prefix, 0)));
        return note.length > 0 && Crc32c.of(note) == LittleEndian.readInt(prefix, Integer.BYTES)
                ? Optional.of(note)
                : Optional.empty();
    }
}
