package io.shardgate.gateway.queue;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.LittleEndian;
import io.shardgate.gateway.queue.log.QueuePosition;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * The file that says how far one destination has read its queue. Version 1 is
 * {@code version:1 segment:8 offset:8 number:8 crc:4}. It is overwritten in place and not fsynced: a cursor that falls
 * back only causes resends, which the shard's marks drop.
 */
final class CursorFile {
    private static final int VERSION = 1;
    private static final int CHECKED_BYTES = 25;

    private final Path file;

    CursorFile(Path folder) {
        file = folder.resolve("cursor");
    }

    QueuePosition read() throws IOException {
        byte[] bytes = Files.exists(file) ? Files.readAllBytes(file) : new byte[0];
        if (bytes.length != CHECKED_BYTES + Integer.BYTES
                || Crc32c.of(bytes, 0, CHECKED_BYTES) != LittleEndian.readInt(bytes, CHECKED_BYTES)) {
            return QueuePosition.START;
        }
        ByteReader in = new ByteReader("A queue's cursor", bytes);
        in.readVersion(VERSION);
        return new QueuePosition(in.readLong(), in.readLong(), in.readLong());
    }

    /** Creates the file durably. If a crash lost the destination, its records could be freed before it has them. */
    void create(QueuePosition position) throws IOException {
        DurableFiles.replace(file, encode(position));
    }

    void move(QueuePosition position) throws IOException {
        Files.write(file, encode(position), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
    }

    void sync() throws IOException {
        if (Files.exists(file)) {
            DurableFiles.syncFile(file);
        }
    }

    private static byte[] encode(QueuePosition position) {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        out.writeLong(position.segment());
        out.writeLong(position.offset());
        out.writeLong(position.number());
        out.writeInt(Crc32c.of(out.array(), 0, CHECKED_BYTES));
        return out.toBytes();
    }
}
