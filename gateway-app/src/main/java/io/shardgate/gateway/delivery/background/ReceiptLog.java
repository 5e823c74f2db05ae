package io.shardgate.gateway.delivery.background;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.binary.Crc32c;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The files from which a restart gets its receipts back. They are never fsynced: the kernel has what was written, so
 * only a crash of the machine loses the end. Entries gather in memory, and whoever needs them written writes them all,
 * so the inserts that share an fsync of the queue also share one write here.
 *
 * <p>A file is a series of chunks, each {@code length:4 crc:4 entries}. A run begins a new file, and
 * the next begins when one has had as many receipts, or as much time, as are kept.
 */
final class ReceiptLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ReceiptLog.class);
    private static final String SUFFIX = ".receipts";
    private static final int HEADER_BYTES = 8;

    private final Path folder;
    private final Clock clock;

    /** The files, oldest first. Each is named by the time at which it began. */
    private final List<Path> files = new ArrayList<>();

    private final ByteWriter chunk = new ByteWriter();
    private @Nullable FileChannel current;
    private long begunAt;
    private long written;
    private int receiptsInCurrent;
    private boolean isFailing;
    private boolean isClosed;
    private volatile boolean hasUnwritten;

    ReceiptLog(Path folder, Clock clock) throws IOException {
        this.folder = folder;
        this.clock = clock;
        DurableFiles.createFolder(folder);
        DurableFiles.list(folder).stream()
                .filter(file -> DurableFiles.nameOf(file).matches("\\d{19}\\" + SUFFIX))
                .sorted()
                .forEach(files::add);
    }

    /** Gives the reader each chunk of earlier runs, oldest first. A file counts up to its first damaged chunk. */
    synchronized void replay(Consumer<ByteReader> reader) throws IOException {
        for (Path file : files) {
            String subject = "The receipts in " + file;
            ByteReader in = new ByteReader(subject, Files.readAllBytes(file));
            try {
                while (in.remaining() > 0) {
                    int length = in.readInt();
                    int checksum = in.readInt();
                    int start = in.consume(Integer.toUnsignedLong(length));
                    if (length == 0 || Crc32c.of(in.array(), start, start + length) != checksum) {
                        throw in.damaged("a checksum is wrong");
                    }
                    reader.accept(new ByteReader(subject, in.array()).wrap(in.array(), start, start + length));
                }
            } catch (ShardgateException cut) {
                LOG.info("Some receipts are lost, as after a crash of the machine. {}", cut.message());
            }
        }
    }

    synchronized void add(boolean isNewReceipt, Consumer<ByteWriter> entry) {
        if (chunk.size() == 0) {
            chunk.writeLong(0);
        }
        entry.accept(chunk);
        receiptsInCurrent += isNewReceipt ? 1 : 0;
        hasUnwritten = true;
    }

    /** Hands the entries to the kernel. If the disk refuses them they are dropped, because no row depends on them. */
    void write() {
        if (hasUnwritten) {
            writeChunk();
        }
    }

    /** Deletes the files that have no receipt which is still kept. */
    synchronized void expire() throws IOException {
        long oldestKept = clock.millis() - ReceiptStore.KEPT_FOR.toMillis();
        if (begunAt < oldestKept) {
            endFile();
        }
        // A file ends when the next begins, and at the latest one period after its own beginning.
        while (!files.isEmpty()
                && (timeOf(files.get(0)) < oldestKept - ReceiptStore.KEPT_FOR.toMillis()
                        || (files.size() > 1 && timeOf(files.get(1)) < oldestKept))) {
            Files.deleteIfExists(files.remove(0));
        }
    }

    @Override
    public synchronized void close() throws IOException {
        write();
        isClosed = true;
        endFile();
    }

    private synchronized void writeChunk() {
        if (chunk.size() == 0) {
            return;
        }
        try {
            if (!isClosed) {
                ByteBuffer bytes =
                        ByteBuffer.wrap(chunk.array(), 0, chunk.size()).order(ByteOrder.LITTLE_ENDIAN);
                bytes.putInt(0, chunk.size() - HEADER_BYTES);
                bytes.putInt(Integer.BYTES, Crc32c.of(chunk.array(), HEADER_BYTES, chunk.size()));
                append(bytes);
                isFailing = false;
            }
        } catch (IOException failure) {
            if (!isFailing) {
                LOG.warn(
                        "Receipts will not outlast a restart while {} cannot be written: {}",
                        folder,
                        failure.toString());
            }
            isFailing = true;
        } finally {
            chunk.clear();
            hasUnwritten = false;
        }
    }

    private void append(ByteBuffer bytes) throws IOException {
        FileChannel channel = current == null || !current.isOpen() ? beginFile() : current;
        // The position moves only after a whole chunk, so the next overwrites one that a full disk has cut.
        long end = written;
        while (bytes.hasRemaining()) {
            end += channel.write(bytes, end);
        }
        written = end;
        if (receiptsInCurrent >= ReceiptStore.MAX_KEPT) {
            // This file alone has all the receipts that are kept.
            endFile();
            while (files.size() > 1) {
                Files.deleteIfExists(files.remove(0));
            }
        }
    }

    private FileChannel beginFile() throws IOException {
        begunAt = Math.max(clock.millis(), files.isEmpty() ? 0 : timeOf(files.get(files.size() - 1)) + 1);
        Path file = folder.resolve(String.format(Locale.ROOT, "%019d%s", begunAt, SUFFIX));
        FileChannel channel = FileChannel.open(file, CREATE_NEW, WRITE);
        files.add(file);
        current = channel;
        written = 0;
        return channel;
    }

    private void endFile() throws IOException {
        FileChannel channel = current;
        if (channel != null) {
            current = null;
            receiptsInCurrent = 0;
            channel.close();
        }
    }

    private static long timeOf(Path file) {
        return Long.parseLong(DurableFiles.nameOf(file).replace(SUFFIX, ""));
    }
}
