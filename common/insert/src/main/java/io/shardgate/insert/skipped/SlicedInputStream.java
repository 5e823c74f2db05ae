package io.shardgate.insert.skipped;

import io.shardgate.io.BulkInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;

/** Streams a file that is fetched a slice at a time, as {@link SkippedRowStore#read} gives it. */
public final class SlicedInputStream extends BulkInputStream {
    /** Returns the bytes from an offset on, or none at the end. */
    @FunctionalInterface
    public interface Slices {
        byte[] from(long offset) throws IOException;
    }

    private final Slices slices;
    private ByteArrayInputStream slice = new ByteArrayInputStream(new byte[0]);
    private long fetched;

    public SlicedInputStream(Slices slices) {
        this.slices = slices;
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (slice.available() == 0) {
            slice = new ByteArrayInputStream(slices.from(fetched));
            fetched += slice.available();
        }
        return slice.read(into, offset, length);
    }
}
