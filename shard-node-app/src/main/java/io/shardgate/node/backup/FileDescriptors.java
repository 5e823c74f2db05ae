package io.shardgate.node.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.error.ErrorCode;
import io.shardgate.node.state.Part;
import io.shardgate.schema.DedupWindowKind;
import java.util.Base64;
import java.util.function.Consumer;

/**
 * Turns parts and dedup windows into the files of a backup, and back. A file's descriptor is a version byte (1), and
 * then a {@link Part} as a snapshot has it, or a window's letter and the schema version to which it has been trimmed.
 */
final class FileDescriptors {
    private static final int VERSION = 1;

    /** See {@link DedupWindowBounds#schemaVersion}. */
    record Window(DedupWindowKind kind, long schemaVersion) {}

    private FileDescriptors() {}

    static BackupFile fileOf(Part part, BackupFile.Kind kind) {
        return new BackupFile(
                kind,
                part.name().table(),
                part.name().toString(),
                part.bytes(),
                BackupFile.checksumText(part.checksum()),
                part.rows(),
                encode(part::write));
    }

    static Part partOf(BackupFile file) {
        Part part = Part.read(decode(file));
        if (part.bytes() != file.bytes()
                || !BackupFile.checksumText(part.checksum()).equals(file.crc32c())) {
            throw ErrorCode.CORRUPTED_DATA.exception("The descriptor of " + file.path() + " is that of another file");
        }
        return part;
    }

    static String describe(Window window) {
        return encode(out -> {
            out.writeByte(window.kind().letter());
            out.writeVarUInt(window.schemaVersion());
        });
    }

    static Window windowOf(BackupFile file) {
        ByteReader in = decode(file);
        return new Window(DedupWindowKind.of(in.readByte()), in.readVarUInt());
    }

    private static String encode(Consumer<ByteWriter> content) {
        ByteWriter out = new ByteWriter();
        out.writeByte(VERSION);
        content.accept(out);
        return Base64.getEncoder().encodeToString(out.toBytes());
    }

    private static ByteReader decode(BackupFile file) {
        String subject = "The descriptor of " + file.path();
        try {
            ByteReader in = new ByteReader(subject, Base64.getDecoder().decode(file.descriptor()));
            in.readVersion(VERSION);
            return in;
        } catch (IllegalArgumentException malformed) {
            throw ErrorCode.CORRUPTED_DATA.exception(subject + " is not Base64", malformed);
        }
    }
}
