package io.shardgate.format.parquet.file;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.SeekableInput;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/** A stream of a range of a file. Thrift reads a byte at a time, so the stream has a buffer. */
final class FileRange extends InputStream {
    private static final int BUFFER_BYTES = 4 << 10;

    private final SeekableInput file;
    private final long end;
    private long position;
    private byte[] buffer = {};
    private int next;

    FileRange(SeekableInput file, long start, long end) {
        this.file = file;
        this.end = end;
        position = start;
    }

    long remaining() {
        return end - position;
    }

    /** Reads the given number of bytes into a new array. */
    byte[] take(int length) {
        FileErrors.require(length >= 0 && length <= remaining(), "a page goes past the end of its column");
        byte[] bytes = length <= buffer.length - next ? Arrays.copyOfRange(buffer, next, next + length) : fetch(length);
        next = (int) Math.min(buffer.length, (long) next + length);
        position += length;
        return bytes;
    }

    @Override
    public int read() {
        if (!fill()) {
            return -1;
        }
        position++;
        return buffer[next++] & 0xFF;
    }

    @Override
    public int read(byte[] into, int offset, int length) {
        if (!fill()) {
            return -1;
        }
        int count = Math.min(length, buffer.length - next);
        System.arraycopy(buffer, next, into, offset, count);
        next += count;
        position += count;
        return count;
    }

    private boolean fill() {
        if (next == buffer.length && remaining() > 0) {
            buffer = fetch((int) Math.min(BUFFER_BYTES, remaining()));
            next = 0;
        }
        return next < buffer.length;
    }

    private byte[] fetch(int length) {
        try {
            return file.read(position, length);
        } catch (IOException failure) {
            // A decoder would report an IOException as damage, which is the client's fault.
            throw ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception("The file cannot be read: " + failure, failure);
        }
    }
}
