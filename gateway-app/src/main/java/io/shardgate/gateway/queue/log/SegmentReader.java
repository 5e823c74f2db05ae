package io.shardgate.gateway.queue.log;

import static java.nio.file.StandardOpenOption.READ;

import io.shardgate.binary.LittleEndian;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.Optional;

/** Reads a segment's records in order. Damage costs the record that it touches and no other. */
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

    /** The head of the next record, unless it is damaged. */
    public Optional<QueueRecord.Header> peek() throws IOException {
        return headAt(position.offset());
    }

    /** Passes the next record, unless it is damaged. */
    public Optional<QueueRecord> next() throws IOException {
        QueueRecord.Header head = peek().orElse(null);
        if (head == null) {
            return Optional.empty();
        }
        long pieceStart = position.offset() + QueueRecord.HEAD_BYTES;
        Optional<QueueRecord> record = head.with(read(pieceStart, head.length()));
        if (record.isPresent()) {
            position = new QueuePosition(segment.first(), pieceStart + head.length(), head.number() + 1);
        }
        return record;
    }

    /** Passes the damage that {@link #next} stopped at, up to the next sound head, and returns its bytes. */
    public byte[] skipDamage() throws IOException {
        long start = position.offset();
        long end = start + 1;
        while (end < readableBytes && !(hasSourceAt(end) && headAt(end).isPresent())) {
            end++;
        }
        long number = headAt(end).map(QueueRecord.Header::number).orElse(position.number() + 1);
        position = new QueuePosition(segment.first(), end < readableBytes ? end : segment.bytes(), number);
        return read(start, Math.toIntExact(end - start));
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private boolean hasSourceAt(long offset) throws IOException {
        return offset + QueueRecord.HEAD_BYTES <= readableBytes
                && LittleEndian.readLong(windowOver(offset, QueueRecord.HEAD_BYTES), (int) (offset - windowStart) + 1)
                        == segment.source().getMostSignificantBits();
    }

    private Optional<QueueRecord.Header> headAt(long offset) throws IOException {
        return QueueRecord.Header.parse(read(offset, QueueRecord.HEAD_BYTES))
                .filter(head -> head.source().equals(segment.source()));
    }

    /** As many of the bytes as there are. */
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
