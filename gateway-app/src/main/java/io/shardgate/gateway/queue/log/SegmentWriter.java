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
 * A segment that may have unsynced records. Small ones are gathered so that they share a write, and stay gathered over
 * several rounds while the journal keeps them safe. Its appender guards it.
 */
final class SegmentWriter implements AutoCloseable {
    private static final long FULL_BYTES = 32 << 20;
    private static final int WORTH_A_WRITE_BYTES = 48 << 10;
    private static final int MOST_GATHERED_BYTES = WORTH_A_WRITE_BYTES + (64 << 10);

    private final Segment segment;
    private final FileChannel channel;
    private final Consumer<IOException> onStuck;
    private ByteWriter gathered = new ByteWriter();
    private long written;
    private long sizeAtLastRound;
    private boolean isSealed;
    private boolean isNameSynced;

    /** @param onStuck hears that the file may end in half a record, so that nothing can follow it */
    SegmentWriter(Segment segment, Consumer<IOException> onStuck) throws IOException {
        this.segment = segment;
        this.onStuck = onStuck;
        channel = FileChannel.open(segment.file(), CREATE_NEW, WRITE);
    }

    boolean isSealed() {
        return isSealed;
    }

    void seal() {
        isSealed = true;
    }

    /** If this throws, the record was not taken. */
    void append(QueueRecord record) throws IOException {
        if (gathered.size() + record.bytes() > MOST_GATHERED_BYTES) {
            writeGathered();
            ByteWriter head = new ByteWriter(QueueRecord.HEAD_BYTES);
            record.writeHead(head);
            write(record.bytes(), out -> {
                out.write(head.array());
                out.write(record.piece().bytes());
            });
        } else {
            record.writeTo(gathered);
        }
        isSealed = size() >= FULL_BYTES;
    }

    /** What has come since the last round, if it is all still gathered and the file needs no fsync for another reason. */
    Optional<SegmentExtent> copyOfUnsafe() {
        return written <= sizeAtLastRound && isNameSynced && !isSealed
                ? Optional.of(copyFrom(sizeAtLastRound))
                : Optional.empty();
    }

    /** What the file still lacks, if this is that segment. */
    Optional<SegmentExtent> copyOfUnwritten(Segment wanted) {
        return wanted.first() == segment.first() ? Optional.of(copyFrom(written)) : Optional.empty();
    }

    /** Returns the segment as the round will leave it. After a failure the records are still gathered. */
    Segment beginRound(boolean isJournalled) throws IOException {
        if (!isJournalled || gathered.size() >= WORTH_A_WRITE_BYTES) {
            writeGathered();
        }
        sizeAtLastRound = size();
        return isSealed ? segment.grownTo(size()).sealed() : segment.grownTo(size());
    }

    /** Syncs what has been written. Records may be appended meanwhile. */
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

    void writeGathered() throws IOException {
        write(gathered.size(), out -> out.write(gathered.array(), 0, gathered.size()));
        if (gathered.size() < gathered.array().length / 8) {
            // There may be thousands of queues, so one that has grown quiet lets its buffer go.
            gathered = new ByteWriter(gathered.size());
        }
        gathered.clear();
    }

    private long size() {
        return written + gathered.size();
    }

    private SegmentExtent copyFrom(long offset) {
        return new SegmentExtent(
                segment.file(),
                offset,
                Arrays.copyOfRange(gathered.array(), (int) (offset - written), gathered.size()));
    }

    private void write(int length, DurableFiles.Content content) throws IOException {
        try {
            content.writeTo(DurableFiles.outputTo(channel));
        } catch (IOException refused) {
            takeBack();
            throw refused;
        }
        written += length;
    }

    /** Removes half a record, so that a disk that was full for a moment leaves no damage. */
    private void takeBack() {
        try {
            channel.truncate(written);
        } catch (IOException stuck) {
            onStuck.accept(stuck);
        }
    }
}
