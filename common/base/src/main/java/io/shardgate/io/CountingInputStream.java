package io.shardgate.io;

import java.io.IOException;
import java.io.InputStream;

/** An input stream that reports its running total of bytes after each read, so that a subclass can enforce a limit. */
public abstract class CountingInputStream extends InputStream {
    private final InputStream source;
    private long total;

    protected CountingInputStream(InputStream source) {
        this.source = source;
    }

    protected abstract void onBytesRead(long total) throws IOException;

    @Override
    public int read() throws IOException {
        int value = source.read();
        if (value >= 0) {
            onBytesRead(++total);
        }
        return value;
    }

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
        int count = source.read(bytes, offset, length);
        if (count > 0) {
            total += count;
            onBytesRead(total);
        }
        return count;
    }

    @Override
    public void close() throws IOException {
        source.close();
    }
}
