package io.shardgate.format;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import java.io.ByteArrayInputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.LongConsumer;
import java.util.function.UnaryOperator;

/**
 * A buffer over an input stream, which parsers read in place. The bytes from {@link #position} to {@link #limit} are
 * unread. The fields are public because the parsers' inner loops work on them directly.
 *
 * <p>The buffer grows only after the stream has filled it, so a length that the data merely claims never causes an
 * allocation.
 */
public final class InputBuffer {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final int FIRST_CAPACITY = 4 << 10;
    private static final int USUAL_CAPACITY = 64 << 10;
    private static final int LONG_ROW_BYTES = 1 << 20;
    /**
     * The heap to reserve for each byte of a long row. Two bytes of text such as {@code 1,} become an eight-byte array
     * element, in a column that is copied as it grows.
     */
    private static final long HEAP_PER_ROW_BYTE = 16;

    /** Spare bytes after the limit, so that {@link #readLong} may start at any unread byte. */
    private static final int PADDING = Long.BYTES;

    public byte[] bytes = new byte[FIRST_CAPACITY + PADDING];
    public int position;
    public int limit;

    private final int maxRowBytes;
    private final LongConsumer makeRoom;
    private InputStream stream;
    private long discarded;
    private boolean ended;
    private boolean reading;

    InputBuffer(InputStream stream, InputContext context) {
        this.stream = stream;
        maxRowBytes = context.maxRowBytes();
        makeRoom = context.reserveMemory();
    }

    /** Reads eight bytes as a little-endian long. */
    public static long readLong(byte[] bytes, int at) {
        return (long) WORD.get(bytes, at);
    }

    /** Returns whether the stream has ended, so that the buffer holds all remaining data. */
    public boolean ended() {
        return ended;
    }

    /** Returns whether the last read of the stream threw an exception. */
    public boolean failed() {
        return reading;
    }

    /** Returns the offset of {@link #position} from the start of the stream. */
    public long offset() {
        return discarded + position;
    }

    /** Refills until {@code count} unread bytes are buffered. Returns false if the stream ends first. */
    public boolean has(int count) {
        while (limit - position < count) {
            if (ended) {
                return false;
            }
            refill();
        }
        return true;
    }

    /**
     * Moves the unread bytes to the front, and fills the rest from the stream. The buffer doubles if those bytes take
     * more than half of it, so parsing a long row again after each refill takes linear time overall.
     */
    void refill() {
        int kept = limit - position;
        int capacity = bytes.length - PADDING;
        byte[] old = bytes;
        if (limit > 0 && (capacity < USUAL_CAPACITY || kept > capacity / 2)) {
            // A little more than the row limit is enough to detect that a row exceeds it.
            long enough = Math.max(maxRowBytes, kept) + (long) USUAL_CAPACITY;
            capacity = (int) Math.min(Math.max(USUAL_CAPACITY, 2L * capacity), enough);
            if (capacity > LONG_ROW_BYTES) {
                makeRoom.accept(HEAP_PER_ROW_BYTE * capacity);
            }
            bytes = new byte[capacity + PADDING];
        }
        System.arraycopy(old, position, bytes, 0, kept);
        discarded += position;
        position = 0;
        limit = kept;
        reading = true;
        try {
            while (limit < capacity && !ended) {
                int count = stream.read(bytes, limit, capacity - limit);
                ended = count < 0;
                limit += Math.max(0, count);
            }
        } catch (IOException failure) {
            throw ErrorCode.CANNOT_READ_ALL_DATA.exception("The body was cut off: " + failure.getMessage(), failure);
        }
        reading = false;
    }

    /** Replaces the input with {@code content}. The stream is not read again. */
    void reset(byte[] content) {
        if (bytes.length < content.length + PADDING) {
            bytes = new byte[content.length + PADDING];
        }
        System.arraycopy(content, 0, bytes, 0, content.length);
        position = 0;
        limit = content.length;
        discarded = 0;
        ended = true;
    }

    /** Passes all input from the current position on through a filter, such as a charset conversion. */
    void filter(UnaryOperator<InputStream> filter) {
        InputStream unread = new ByteArrayInputStream(Arrays.copyOfRange(bytes, position, limit));
        stream = filter.apply(ended ? unread : new Concatenation(unread, stream));
        position = 0;
        limit = 0;
        ended = false;
    }

    public boolean allowsRowOf(long length) {
        return length >= 0 && length <= maxRowBytes;
    }

    public void checkRowLength(long length) {
        if (!allowsRowOf(length)) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A row is longer than the limit of " + maxRowBytes
                            + " bytes (shardgate.limits.row). If it should not be, check the format's name and look for an unclosed quote");
        }
    }

    /** Returns the error for data that ends in the middle of a row. */
    public static ShardgateException cutOff() {
        return ErrorCode.CANNOT_READ_ALL_DATA.exception("The data ends in the middle of a row");
    }

    /** Reads one stream after another. Unlike {@code SequenceInputStream}, it does not close them. */
    private static final class Concatenation extends FilterInputStream {
        private final InputStream first;

        Concatenation(InputStream first, InputStream second) {
            super(second);
            this.first = first;
        }

        @Override
        public int read() throws IOException {
            return first.available() > 0 ? first.read() : super.read();
        }

        @Override
        public int read(byte[] into, int offset, int length) throws IOException {
            return first.available() > 0 ? first.read(into, offset, length) : super.read(into, offset, length);
        }
    }
}
