package io.shardgate.querylog;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The query log on disk. A file is named after the millisecond at which it was begun, and holds frames of the form
 * {@code length:4 newest:8 content}. The content is gzipped JSON, and {@code newest} is the second of its last entry.
 *
 * <p>Only whole files are deleted, which frees their space and removes their text at once. Each start begins a new file,
 * so a frame that a crash has torn is the last of its file. One thread appends, and any may read meanwhile.
 */
public final class QueryLogFiles {
    private static final Logger LOG = LoggerFactory.getLogger(QueryLogFiles.class);
    private static final VersionedJsonCodec<Frame> FORMAT = new VersionedJsonCodec<>("The query log", 1, Frame.class);
    private static final Pattern FILE_NAME = Pattern.compile("(\\d{1,18})\\.entries");
    private static final int HEADER_BYTES = Integer.BYTES + Long.BYTES;
    private static final int PAGE_WEIGHT = 512 << 10;
    private static final int MAX_FRAME_BYTES = 8 << 20;

    /** A file has at most this fraction of the log's size and age. */
    private static final int FILES = 16;

    private final Path folder;
    private final long maxBytes;
    private final Duration maxAge;
    private long openFile = -1;
    private long openBytes;

    record Frame(List<QueryLogEntry> entries) {}

    public QueryLogFiles(Path folder, long maxBytes, Duration maxAge) {
        this.folder = folder;
        this.maxBytes = maxBytes;
        this.maxAge = maxAge;
    }

    /** Appends entries that are in the order of their times, and deletes what is past the limits. */
    void append(List<QueryLogEntry> entries, Instant now) throws IOException {
        // Deleting comes first too, because it may be what makes room on a full disk.
        expire(now);
        int from = 0;
        int weight = 0;
        for (int at = 0; at < entries.size(); at++) {
            weight += entries.get(at).weight();
            if (weight >= PAGE_WEIGHT || at == entries.size() - 1) {
                appendFrame(entries.subList(from, at + 1), now);
                expire(now);
                from = at + 1;
                weight = 0;
            }
        }
    }

    /** Reads about one frame's worth, so a scan takes the same memory however long the log is. */
    LogPage read(LogScan scan) throws IOException {
        NavigableSet<Long> files = list();
        for (long file : files.tailSet(scan.file(), true)) {
            Long next = files.higher(file);
            if (next == null || next >= scan.since().toEpochMilli()) {
                try (FileChannel channel = FileChannel.open(pathOf(file))) {
                    LogPage page = readFrom(channel, file, scan);
                    if (page != null) {
                        return page;
                    }
                } catch (NoSuchFileException expired) {
                    LOG.debug("A file of the query log expired during a scan", expired);
                }
            }
        }
        return new LogPage(List.of(), null);
    }

    /** Returns null if the rest of the file has no frame that is recent enough. */
    private @Nullable LogPage readFrom(FileChannel channel, long file, LogScan scan) throws IOException {
        List<QueryLogEntry> found = new ArrayList<>();
        long size = channel.size();
        long offset = file == scan.file() ? scan.offset() : 0;
        int weight = 0;
        while (weight < PAGE_WEIGHT && offset + HEADER_BYTES <= size) {
            ByteReader header = new ByteReader(FORMAT.subject(), DurableFiles.read(channel, offset, HEADER_BYTES));
            int length = header.readInt();
            if (length <= 0 || length > MAX_FRAME_BYTES || offset + HEADER_BYTES + length > size) {
                break;
            }
            if (header.readLong() >= scan.since().getEpochSecond()) {
                for (QueryLogEntry entry : decode(DurableFiles.read(channel, offset + HEADER_BYTES, length), file)) {
                    weight += entry.weight();
                    if (!entry.time().isBefore(scan.since())
                            && scan.viewer().sees(entry.origin().user())) {
                        found.add(entry);
                    }
                }
            }
            offset += HEADER_BYTES + length;
        }
        return weight == 0 ? null : new LogPage(found, new LogScan(scan.since(), scan.viewer(), file, offset));
    }

    private List<QueryLogEntry> decode(byte[] content, long file) {
        try (InputStream json = new GZIPInputStream(new ByteArrayInputStream(content))) {
            return FORMAT.read(json.readAllBytes()).entries();
        } catch (IOException | ShardgateException damage) {
            LOG.warn("Some entries in {} cannot be read, and are left out: {}", pathOf(file), damage.toString());
            return List.of();
        }
    }

    private void appendFrame(List<QueryLogEntry> entries, Instant now) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        try (OutputStream json = new GZIPOutputStream(content)) {
            json.write(FORMAT.write(new Frame(entries)));
        }
        ByteWriter frame = new ByteWriter();
        frame.writeInt(content.size());
        frame.writeLong(entries.get(entries.size() - 1).time().getEpochSecond());
        frame.writeRaw(content.toByteArray(), 0, content.size());
        if (openFile < 0
                || openBytes >= maxBytes / FILES
                || now.toEpochMilli() - openFile >= maxAge.toMillis() / FILES) {
            Files.createDirectories(folder);
            NavigableSet<Long> files = list();
            openFile = Math.max(now.toEpochMilli(), files.isEmpty() ? 1 : files.last() + 1);
            openBytes = 0;
        }
        try (FileChannel channel =
                FileChannel.open(pathOf(openFile), StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            // This cuts off what a failed write has left.
            channel.truncate(openBytes).position(openBytes);
            DurableFiles.outputTo(channel).write(frame.array(), 0, frame.size());
        }
        openBytes += frame.size();
    }

    private void expire(Instant now) throws IOException {
        long bytes = 0;
        for (long file : list().descendingSet()) {
            bytes += Files.size(pathOf(file));
            if (bytes > maxBytes || file <= now.minus(maxAge).toEpochMilli()) {
                Files.delete(pathOf(file));
                openFile = file == openFile ? -1 : openFile;
            }
        }
    }

    private NavigableSet<Long> list() throws IOException {
        NavigableSet<Long> files = new TreeSet<>();
        for (Path path : Files.isDirectory(folder) ? DurableFiles.list(folder) : List.<Path>of()) {
            Matcher name = FILE_NAME.matcher(DurableFiles.nameOf(path));
            if (name.matches()) {
                files.add(Long.parseLong(name.group(1)));
            }
        }
        return files;
    }

    private Path pathOf(long file) {
        return folder.resolve(file + ".entries");
    }
}
