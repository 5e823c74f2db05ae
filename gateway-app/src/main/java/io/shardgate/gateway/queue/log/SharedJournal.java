package io.shardgate.gateway.queue.log;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.binary.LittleEndian;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * A write-ahead journal that all queues share, so that one fsync makes small records durable in any number of queues.
 * It holds copies of the bytes last appended to their segments, and the next start writes those into the segments
 * again. An entry, in version 1:
 *
 * <pre>journal:16 length:4 crc:4 | version:1 segment offset bytes</pre>
 *
 * <p>A full file is rewound and overwritten, because an fsync that changes no size costs half as much. A segment's
 * bytes never change, so it does no harm to replay entries from before the rewind. Recovery finds the entries after a
 * torn one by the journal's ID. That ID is random, so no producer can make rows look like an entry.
 */
public final class SharedJournal implements AutoCloseable {
    private static final int VERSION = 1;
    private static final String SUBJECT = "The queues' journal";
    private static final String SUFFIX = ".journal";
    private static final int HEADER_BYTES = 24;

    private final Path root;
    private final UUID id = TimeAndRandom.current().newId();
    private final FileChannel channel;
    private final ByteWriter entries = new ByteWriter();
    private long bytesSinceRewind;
    private boolean isNameSynced;

    SharedJournal(Path root) throws IOException {
        this.root = root;
        channel = FileChannel.open(root.resolve(id + SUFFIX), CREATE_NEW, WRITE);
    }

    /** Completes the segments from the journals of earlier runs, and then deletes those. */
    public static void replayAll(Path root) throws IOException {
        for (Path file : DurableFiles.list(root)) {
            String name = DurableFiles.nameOf(file);
            if (name.endsWith(SUFFIX)) {
                UUID id = UUID.fromString(name.substring(0, name.length() - SUFFIX.length()));
                for (List<SegmentExtent> ofSegment :
                        read(Files.readAllBytes(file), id, root).values()) {
                    replay(ofSegment);
                }
                Files.delete(file);
            }
        }
    }

    long bytesSinceRewind() {
        return bytesSinceRewind;
    }

    /** Returns once the entries are on disk. */
    void appendAndFsync(List<SegmentExtent> some) throws IOException {
        entries.clear();
        some.forEach(this::encode);
        DurableFiles.outputTo(channel).write(entries.array(), 0, entries.size());
        bytesSinceRewind += entries.size();
        channel.force(false);
        if (!isNameSynced) {
            DurableFiles.syncFolder(root);
            isNameSynced = true;
        }
    }

    /** The caller must first have fsynced every segment that has entries here. */
    void rewind() throws IOException {
        channel.position(0);
        bytesSinceRewind = 0;
    }

    /** The caller must first have fsynced every segment that has entries here. */
    void delete() throws IOException {
        close();
        Files.deleteIfExists(root.resolve(id + SUFFIX));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private void encode(SegmentExtent entry) {
        entries.writeUuid(id);
        entries.writeLong(0);
        int start = entries.size();
        entries.writeByte(VERSION);
        entries.writeString(entry.segment().toString().substring(root.toString().length() + 1));
        entries.writeVarUInt(entry.offset());
        entries.writeBytes(entry.bytes());
        LittleEndian.writeInt(entries.array(), start - 8, entries.size() - start);
        LittleEndian.writeInt(entries.array(), start - 4, Crc32c.of(entries.array(), start, entries.size()));
    }

    /** Returns the undamaged entries, grouped by segment. */
    private static Map<Path, List<SegmentExtent>> read(byte[] file, UUID id, Path root) {
        Map<Path, List<SegmentExtent>> found = new TreeMap<>();
        for (int start = HEADER_BYTES; start < file.length; start++) {
            int length = LittleEndian.readInt(file, start - 8);
            if (LittleEndian.readLong(file, start - HEADER_BYTES) == id.getMostSignificantBits()
                    && LittleEndian.readLong(file, start - 16) == id.getLeastSignificantBits()
                    && length > 0
                    && length <= file.length - start
                    && Crc32c.of(file, start, start + length) == LittleEndian.readInt(file, start - 4)) {
                ByteReader in = new ByteReader(SUBJECT, Arrays.copyOfRange(file, start, start + length));
                in.readVersion(VERSION);
                SegmentExtent entry =
                        new SegmentExtent(root.resolve(in.readString()), in.readVarUInt(), in.readBytes());
                found.computeIfAbsent(entry.segment(), segment -> new ArrayList<>())
                        .add(entry);
            }
        }
        return found;
    }

    private static void replay(List<SegmentExtent> ofSegment) throws IOException {
        Path file = ofSegment.get(0).segment();
        // A segment that no longer exists was delivered and freed.
        if (Files.exists(file)) {
            try (FileChannel segment = FileChannel.open(file, WRITE)) {
                for (SegmentExtent entry : ofSegment) {
                    DurableFiles.outputTo(segment.position(entry.offset())).write(entry.bytes());
                }
                segment.force(false);
            }
        }
    }
}
