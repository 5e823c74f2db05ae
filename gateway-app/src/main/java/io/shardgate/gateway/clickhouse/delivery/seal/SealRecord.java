package io.shardgate.gateway.clickhouse.delivery.seal;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A record of a journal, or the one record of a held seal's file. Version 1 is:
 *
 * <pre>crc:4 version:1 kind:1 headLength:4 bodyLength:4 headCrc:4 head body 0xFF</pre>
 *
 * <p>The first checksum covers the 14 bytes after it. A body's checksum is in its {@link Seal}, so that a start need
 * not read bodies. The last byte is not zero, so that a record which a power failure has padded with zeros is short.
 */
@SuppressWarnings("ArrayRecordComponent")
record SealRecord(int kind, byte[] head, long bodyStart, int bodyLength) {
    static final String SUBJECT = "A record of seals";

    private static final int VERSION = 1;
    private static final int FRAME_BYTES = 18;

    /** Why no record could be read. */
    enum Fault {
        /** The data ends before the record does. */
        SHORT,
        DAMAGED
    }

    /** Has either a record or a fault. */
    record Read(@Nullable SealRecord record, @Nullable Fault fault) {}

    /** Encodes a record that is to start at this position. */
    static SealRecord at(long position, int kind, Consumer<ByteWriter> writeHead, int bodyLength) {
        ByteWriter head = new ByteWriter();
        writeHead.accept(head);
        return new SealRecord(kind, head.toBytes(), position + FRAME_BYTES + head.size(), bodyLength);
    }

    /** Reads the record at a position, from the data before {@code limit}. It throws on a newer version. */
    static Read read(FileChannel file, long position, long limit) throws IOException {
        if (position + FRAME_BYTES > limit) {
            return new Read(null, Fault.SHORT);
        }
        byte[] frame = DurableFiles.read(file, position, FRAME_BYTES);
        ByteReader in = new ByteReader(SUBJECT, frame);
        if (in.readInt() != Crc32c.of(frame, Integer.BYTES, FRAME_BYTES)) {
            return new Read(null, Fault.DAMAGED);
        }
        in.readVersion(VERSION);
        int kind = in.readByte();
        int headLength = in.readInt();
        int bodyLength = in.readInt();
        long bodyStart = position + FRAME_BYTES + headLength;
        if (bodyStart > limit) {
            return new Read(null, Fault.SHORT);
        }
        byte[] head = DurableFiles.read(file, position + FRAME_BYTES, headLength);
        return in.readInt() == Crc32c.of(head)
                ? new Read(new SealRecord(kind, head, bodyStart, bodyLength), null)
                : new Read(null, Fault.DAMAGED);
    }

    long end() {
        return bodyStart + bodyLength + 1;
    }

    ByteReader headReader() {
        return new ByteReader(SUBJECT, head);
    }

    void write(byte[] body, OutputStream out) throws IOException {
        ByteWriter frame = new ByteWriter(FRAME_BYTES);
        frame.writeWithChecksum(() -> {
            frame.writeByte(VERSION);
            frame.writeByte(kind);
            frame.writeInt(head.length);
            frame.writeInt(bodyLength);
            frame.writeInt(Crc32c.of(head));
        });
        out.write(frame.toBytes());
        out.write(head);
        out.write(body);
        out.write(0xFF);
    }

    /** Returns as much of the body as the file has, unchecked. */
    byte[] bodyIn(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ)) {
            return DurableFiles.read(channel, bodyStart, (int)
                    Math.max(0, Math.min(bodyLength, channel.size() - bodyStart)));
        }
    }
}
