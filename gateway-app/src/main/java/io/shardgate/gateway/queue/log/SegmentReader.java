package io.shardgate.gateway.queue.log;

import static java.nio.file.StandardOpenOption.READ;

import io.shardgate.binary.LittleEndian;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Optional;

/** Reads a segment's records in order. Damage loses only the records that it touches. */
public final class SegmentReader implements AutoCloseable {
    private static final int WINDOW_BYTES = 64 * 1024;

    private final Segment segment;
    private final FileChannel channel;
    private final SegmentExtent tail;
    private final long readableBytes;
    private QueuePosition position;
    private byte[] window = new byte[0];
    private long windowStart;

    /** @param unwritten the segment's last bytes, if they are still in memory */
    public SegmentReader(Segment segment, Optional<SegmentExtent> unwritten, QueuePosition from) throws IOException {
        this.segment = segment;
        position = from;
        channel = FileChannel.open(segment.file(), READ);
        long size = channel.size();
        tail = unwritten
                .filter(bytes -> bytes.offset() <= size)
                .orElse(new SegmentExtent(segment.file(), size, new byte[0]));
        readableBytes = Math.min(segment.bytes(), tail.offset() + tail.bytes().length);
    }

    public QueuePosition position() {
        return position;
    }

    public boolean isAtEnd() {
        return position.offset() >= segment.bytes();
    }

    /** Returns the header of the next record, or nothing if it is damaged. */
    public Optional<QueueRecord.Header> peek() throws IOException {
        return headerAt(position.offset());
    }

    /** Reads the next record and moves past it. If it is damaged, this returns nothing and stays in place. */
    public Optional<QueueRecord> next() throws IOException {
        QueueRecord.Header header = peek().orElse(null);
        if (header == null) {
            return Optional.empty();
        }
        long pieceStart = position.offset() + QueueRecord.HEADER_BYTES;
        Optional<QueueRecord> record = header.with(read(pieceStart, header.length()));
        if (record.isPresent()) {
            position = new QueuePosition(segment.first(), pieceStart + header.length(), header.number() + 1);
        }
        return record;
    }

    /** Skips the damage at which {@link #next} stopped, up to the next valid header, and returns the skipped bytes. */
    public byte[] skipDamage() throws IOException {
        long start = position.offset();
        long end = start + 1;
        while (end < readableBytes && !(hasSourceAt(end) && headerAt(end).isPresent())) {
            end++;
        }
        long number = headerAt(end).map(QueueRecord.Header::number).orElse(position.number() + 1);
        position = new QueuePosition(segment.first(), end < readableBytes ? end : segment.bytes(), number);
        return read(start, Math.toIntExact(end - start));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private boolean hasSourceAt(long offset) throws IOException {
        return offset + QueueRecord.HEADER_BYTES <= readableBytes
                && LittleEndian.readLong(windowOver(offset, QueueRecord.HEADER_BYTES), (int) (offset - windowStart) + 1)
                        == segment.source().getMostSignificantBits();
    }

    private Optional<QueueRecord.Header> headerAt(long offset) throws IOException {
        return QueueRecord.Header.parse(read(offset, QueueRecord.HEADER_BYTES))
                .filter(header -> header.source().equals(segment.source()));
    }

    /** Reads the wanted bytes, or fewer if the segment ends first. */
    private byte[] read(long offset, int wanted) throws IOException {
        int length = (int) Math.max(0, Math.min(wanted, readableBytes - offset));
        if (length == 0 || length > WINDOW_BYTES) {
            return fetch(offset, length);
        }
        byte[] bytes = windowOver(offset, length);
        int from = (int) (offset - windowStart);
        return Arrays.copyOfRange(bytes, from, from + length);
    }

    private byte[] windowOver(long offset, int length) throws IOException {
        if (offset < windowStart || offset + length > windowStart + window.length) {
            windowStart = offset;
            window = fetch(offset, (int) Math.min(WINDOW_BYTES, readableBytes - offset));
        }
        return window;
    }

    private byte[] fetch(long offset, int length) throws IOException {
        int inFile = (int) Math.max(0, Math.min(length, tail.offset() - offset));
        byte[] bytes = DurableFiles.read(channel, offset, inFile);
        if (inFile < length) {
            bytes = Arrays.copyOf(bytes, length);
            System.arraycopy(tail.bytes(), (int) (offset + inFile - tail.offset()), bytes, inFile, length - inFile);
        }
        return bytes;
    }
}
