package io.shardgate.format.nativeformat;

import io.shardgate.io.Spool;
import java.io.IOException;

/** Reads a spool of blocks that {@link NativeBlockScanner} has passed, so their lengths need no checking. */
final class SpoolInput extends WireInput {
    private final Spool spool;
    private final byte[] buffer;
    private final long start;
    private long next;

    /** @param buffer may be shared with inputs that are no longer read */
    SpoolInput(Spool spool, long start, byte[] buffer) {
        this.spool = spool;
        this.buffer = buffer;
        this.start = start;
        next = start;
    }

    /** The position of the next byte in the spool. */
    long position() {
        return start + offset();
    }

    /** @param width that of every value, or 0 for strings */
    void skipValues(long count, int width) throws IOException {
        skip(count * width);
        for (long left = width > 0 ? 0 : count; left > 0; ) {
            left -= skipShortStrings(left);
            if (left > 0) {
                skip(readVarUInt());
                left--;
            }
        }
    }

    @Override
    protected void fill() throws IOException {
        int count = Math.max(0, spool.input(next).read(buffer));
        next += count;
        setChunk(buffer, count);
    }
}
