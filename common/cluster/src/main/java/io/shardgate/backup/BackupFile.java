package io.shardgate.backup;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedInputStream;

/**
 * One immutable file of a backup. A manifest is input, so every field that goes into the file's path is checked here.
 *
 * @param table the ID that the table had when it was backed up
 * @param crc32c the file's checksum, as eight hexadecimal digits
 * @param count how many rows or block IDs the file holds
 * @param descriptor what a node must know of the file to restore it, in Base64. Only nodes read it.
 */
public record BackupFile(Kind kind, UUID table, String name, long bytes, String crc32c, long count, String descriptor) {
    private static final Pattern NAME = Pattern.compile("[0-9a-z_-]{1,230}");
    private static final Pattern CHECKSUM = Pattern.compile("[0-9a-f]{8}");

    /** The constants' names are stored, so they must not change. */
    public enum Kind {
        PART,
        DETACHED_PART,
        BLOCK_IDS
    }

    public BackupFile {
        requireNonNull(kind, "a file has no kind");
        requireNonNull(table, "a file has no table");
        requireNonNull(descriptor, "a file has no descriptor");
        if (!NAME.matcher(name).matches() || !CHECKSUM.matcher(crc32c).matches() || bytes < 0 || count < 0) {
            throw ErrorCode.CORRUPTED_DATA.exception("No file of a backup can have the name '" + name
                    + "', the checksum '" + crc32c + "' and " + bytes + " bytes");
        }
    }

    public static String checksumText(int checksum) {
        return HexFormat.of().toHexDigits(checksum);
    }

    public static long bytesOf(List<BackupFile> files) {
        return files.stream().mapToLong(BackupFile::bytes).sum();
    }

    /** The path below the backup's data folder. It has the checksum, so a later backup never changes an earlier one's file. */
    public String path() {
        return table + "/" + name + "." + crc32c + (kind == Kind.BLOCK_IDS ? ".ids" : ".parquet");
    }

    /** Copies this file's content, and then throws if that had another size or checksum. */
    public void copyChecked(InputStream content, OutputStream out) throws IOException {
        CheckedInputStream in = new CheckedInputStream(content, new CRC32C());
        long copied = in.transferTo(out);
        String found = checksumText((int) in.getChecksum().getValue());
        if (copied != bytes || !found.equals(crc32c)) {
            throw ErrorCode.CHECKSUM_DOESNT_MATCH.exception("The file " + path() + " should have " + bytes
                    + " bytes with the checksum " + crc32c + ", and has " + copied + " with " + found);
        }
    }
}
