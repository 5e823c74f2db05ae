package io.shardgate.sql.parser;

import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;

/**
 * A stream whose next bytes can be peeked at. Once its buffer is empty, bulk reads go straight to the source.
 */
final class LookaheadInputStream extends InputStream {
    private final InputStream source;
    private byte[] buffer = new byte[512];
    private int position;
    private int limit;
    private boolean ended;

    LookaheadInputStream(InputStream source) {
        this.source = source;
    }

    /** Returns the byte that is {@code ahead} bytes after the next one, or -1 past the end. */
    int peek(int ahead) throws IOException {
        return position + ahead < limit || fill(ahead + 1) ? buffer[position + ahead] & 0xFF : -1;
    }

    boolean skipIf(int expected) throws IOException {
        boolean found = peek(0) == expected;
        position += found ? 1 : 0;
        return found;
    }

    @Override
    public int read() throws IOException {
        int next = peek(0);
        position += next < 0 ? 0 : 1;
        return next;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (position == limit) {
            return ended ? -1 : source.read(into, offset, length);
        }
        int count = Math.min(length, limit - position);
        System.arraycopy(buffer, position, into, offset, count);
        position += count;
        return count;
    }

    private boolean fill(int needed) throws IOException {
        if (ended) {
            return false;
        }
        if (needed > buffer.length) {
            buffer = Arrays.copyOf(buffer, Math.max(needed, 2 * buffer.length));
        }
        System.arraycopy(buffer, position, buffer, 0, limit - position);
        limit -= position;
        position = 0;
        while (limit < needed && !ended) {
            int count = source.read(buffer, limit, buffer.length - limit);
            ended = count < 0;
            limit += Math.max(count, 0);
        }
        return limit >= needed;
    }
}
