package io.shardgate.insert.skipped;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the file of one entry, and encodes its frames: the entry, its source, and then each kept row. A frame has its
 * length, its CRC-32C and its content.
 */
public final class SkippedRowFile {
    private static final String SUBJECT = "A file of skipped rows";
    private static final int FRAME_HEAD_BYTES = 2 * Integer.BYTES;
    private static final VersionedJsonCodec<SkippedRowEntry> ENTRY =
            new VersionedJsonCodec<>(SUBJECT, 1, SkippedRowEntry.class);

    private final InputStream in;
    private final SkippedRowEntry entry;
    private final SkippedRowSource source;
    private long rowsRead;

    /** The caller closes the stream. */
    public SkippedRowFile(InputStream file) throws IOException {
        in = new BufferedInputStream(file);
        entry = ENTRY.read(nextFrame());
        ByteReader frame = new ByteReader(SUBJECT, nextFrame());
        source = new SkippedRowSource(
                frame.readList(frame::readString),
                frame.readMap(frame::readString, frame::readString),
                frame.readBytes());
    }

    public SkippedRowEntry entry() {
        return entry;
    }

    public SkippedRowSource source() {
        return source;
    }

    /** Returns the next row, or null after the last. */
    public @Nullable SkippedRow nextRow() throws IOException {
        if (rowsRead == entry.keptRows()) {
            return null;
        }
        rowsRead++;
        ByteReader frame = new ByteReader(SUBJECT, nextFrame());
        return new SkippedRow(
                frame.readVarUInt(),
                frame.readString(),
                ErrorCode.of(frame.readInt()),
                frame.readString(),
                frame.readBytes());
    }

    static byte[] frameOf(SkippedRowEntry entry) {
        return framed(ENTRY.write(entry));
    }

    static byte[] frameOf(SkippedRowSource source) {
        ByteWriter out = new ByteWriter();
        out.writeList(source.columns(), out::writeString);
        out.writeMap(source.settings(), out::writeString, out::writeString);
        out.writeBytes(source.header());
        return framed(out.toBytes());
    }

    static byte[] frameOf(SkippedRow row) {
        ByteWriter out = new ByteWriter();
        out.writeVarUInt(row.number());
        out.writeString(row.column());
        out.writeInt(row.code().number());
        out.writeString(row.reason());
        out.writeBytes(row.text());
        return framed(out.toBytes());
    }

    private static byte[] framed(byte[] content) {
        return ByteBuffer.allocate(FRAME_HEAD_BYTES + content.length)
                .putInt(content.length)
                .putInt(Crc32c.of(content))
                .put(content)
                .array();
    }

    private byte[] nextFrame() throws IOException {
        ByteBuffer head = ByteBuffer.wrap(read(FRAME_HEAD_BYTES));
        byte[] content = read(head.getInt());
        if (head.getInt() != Crc32c.of(content)) {
            throw damaged("a checksum does not match");
        }
        return content;
    }

    private byte[] read(int length) throws IOException {
        byte[] bytes = in.readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw damaged("it ends early");
        }
        return bytes;
    }

    private static ShardgateException damaged(String how) {
        return ErrorCode.CORRUPTED_DATA.exception(SUBJECT + " is damaged: " + how);
    }
}
