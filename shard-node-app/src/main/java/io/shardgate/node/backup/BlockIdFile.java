package io.shardgate.node.backup;

import io.shardgate.backup.BackupFile;
import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.LittleEndian;
import io.shardgate.dedup.BlockId;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.dedup.DedupWindowKey;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.state.DedupWindowBounds;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;

/**
 * The file in which a backup keeps one window's block IDs, oldest first. It is a series of pages, each of which is
 * {@code length:4 count (partition hash:16 digest)…} and small enough for one entry of a log.
 */
final class BlockIdFile {
    private static final int PAGE_IDS = 2000;
    private static final int MAX_PAGE_BYTES = CommitLog.MAX_ENTRY_BYTES / 2;

    private BlockIdFile() {}

    /** Writes the IDs that are in the window, and describes the file. */
    static BackupFile write(Path file, String name, DedupWindowKey key, DedupWindowBounds window, BlockIdIndex index)
            throws IOException {
        CRC32C checksum = new CRC32C();
        long count = 0;
        try (OutputStream out = new CheckedOutputStream(Files.newOutputStream(file), checksum)) {
            for (long from = window.first(); from < window.next(); from += PAGE_IDS) {
                List<BlockId> page = new ArrayList<>();
                index.forEach(
                        key,
                        from,
                        Math.min(window.next(), from + PAGE_IDS),
                        id -> !window.holds(id) || page.add(id.id()));
                if (!page.isEmpty()) {
                    out.write(encode(page));
                    count += page.size();
                }
            }
        }
        return new BackupFile(
                BackupFile.Kind.BLOCK_IDS,
                key.table(),
                name,
                Files.size(file),
                BackupFile.checksumText((int) checksum.getValue()),
                count,
                FileDescriptors.describe(new FileDescriptors.Window(key.kind(), window.schemaVersion())));
    }

    /** Reads the next page, which is empty at the end of the file. */
    static List<BlockId> readPage(InputStream in) throws IOException {
        String subject = "A file of block IDs";
        byte[] head = in.readNBytes(Integer.BYTES);
        if (head.length == 0) {
            return List.of();
        }
        int length = new ByteReader(subject, head).readInt();
        ByteReader page = new ByteReader(subject, in.readNBytes(Math.max(0, Math.min(length, MAX_PAGE_BYTES))));
        return page.readList(() -> BlockId.read(page));
    }

    private static byte[] encode(List<BlockId> page) {
        ByteWriter out = new ByteWriter();
        out.writeInt(0);
        out.writeList(page, id -> id.write(out));
        LittleEndian.writeInt(out.array(), 0, out.size() - Integer.BYTES);
        return out.toBytes();
    }
}
