package io.shardgate.gateway.queue.log;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.binary.ByteWriter;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Writes one segment file. Small records are buffered so that they share a write, and they stay in the buffer over
 * several rounds while the journal makes them durable. The {@link LogAppender}'s monitor guards it.
 */
final class SegmentWriter implements AutoCloseable {
    private static final long MAX_SEGMENT_BYTES = 32 << 20;
    private static final int FLUSH_BYTES = 48 << 10;
    private static final int MAX_BUFFER_BYTES = FLUSH_BYTES + (64 << 10);

    private final Segment segment;
    private final FileChannel channel;
    private final Consumer<IOException> onTornWrite;
    private ByteWriter buffer = new ByteWriter();
    private long written;
    private long sizeAtLastRound;
    private boolean isSealed;
    private boolean isNameSynced;

    /** @param onTornWrite called if the file may end in half a record, so that nothing may be appended after it */
    SegmentWriter(Segment segment, Consumer<IOException> onTornWrite) throws IOException {
        this.segment = segment;
        this.onTornWrite = onTornWrite;
        channel = FileChannel.open(segment.file(), CREATE_NEW, WRITE);
    }

    boolean isSealed() {
        return isSealed;
    }

    void seal() {
        isSealed = true;
    }

    /** Appends a record. If this throws, the record was not appended. */
    void append(QueueRecord record) throws IOException {
        if (buffer.size() + record.bytes() > MAX_BUFFER_BYTES) {
            flushBuffer();
            ByteWriter head = new ByteWriter(QueueRecord.HEADER_BYTES);
            record.writeHeader(head);
            write(record.bytes(), out -> {
                out.write(head.array());
                out.write(record.piece().bytes());
            });
        } else {
            record.writeTo(buffer);
        }
        isSealed = size() >= MAX_SEGMENT_BYTES;
    }

    /**
     * Returns the bytes appended since the last round, if all are still buffered and the file needs no fsync of its
     * own.
     */
    Optional<SegmentExtent> copyForJournal() {
        return written <= sizeAtLastRound && isNameSynced && !isSealed
                ? Optional.of(copyFrom(sizeAtLastRound))
                : Optional.empty();
    }

    /** Returns the buffered bytes that the file still lacks, if this writes the wanted segment. */
    Optional<SegmentExtent> copyOfUnwritten(Segment wanted) {
        return wanted.first() == segment.first() ? Optional.of(copyFrom(written)) : Optional.empty();
    }

    /** Returns the segment as it will be after the round. If the write fails, the records stay in the buffer. */
    Segment beginRound(boolean isJournalled) throws IOException {
        if (!isJournalled || buffer.size() >= FLUSH_BYTES) {
            flushBuffer();
        }
        sizeAtLastRound = size();
        return isSealed ? segment.grownTo(size()).sealed() : segment.grownTo(size());
    }

    /** Fsyncs what has been written, and the folder the first time. Records may be appended meanwhile. */
    void fsync(Path folder) throws IOException {
        channel.force(false);
        if (!isNameSynced) {
            DurableFiles.syncFolder(folder);
            isNameSynced = true;
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    void flushBuffer() throws IOException {
        write(buffer.size(), out -> out.write(buffer.array(), 0, buffer.size()));
        if (buffer.size() < buffer.array().length / 8) {
            // There may be thousands of queues, so one that has become quiet gives up its large buffer.
            buffer = new ByteWriter(buffer.size());
        }
        buffer.clear();
    }

    private long size() {
        return written + buffer.size();
    }

    private SegmentExtent copyFrom(long offset) {
        return new SegmentExtent(
                segment.file(), offset, Arrays.copyOfRange(buffer.array(), (int) (offset - written), buffer.size()));
    }

    private void write(int length, DurableFiles.Content content) throws IOException {
        try {
            content.writeTo(DurableFiles.outputTo(channel));
        } catch (IOException refused) {
            truncateTornWrite();
            throw refused;
        }
        written += length;
    }

    /** Removes half a record, so that a disk that was full for a moment leaves no damage. */
    private void truncateTornWrite() {
        try {
            channel.truncate(written);
        } catch (IOException stuck) {
            onTornWrite.accept(stuck);
        }
    }
}
