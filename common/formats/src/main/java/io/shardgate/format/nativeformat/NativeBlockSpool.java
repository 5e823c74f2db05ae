package io.shardgate.format.nativeformat;

import io.shardgate.error.ShardgateException;
import io.shardgate.io.BulkInputStream;
import io.shardgate.io.Spool;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Holds the plain Native blocks of an insert until all have come. ClickHouse's clients send a million rows in a block,
 * and {@link NativeReader} decodes a block whole, so large blocks are read back in slices.
 */
public final class NativeBlockSpool implements AutoCloseable {
    /** Two numbers of at most ten bytes. */
    static final int COUNTS_BYTES = 20;

    private final Path scratch;
    private final Spool blocks;
    private final Deque<Range> largeBlocks = new ArrayDeque<>();
    private long blockStart;
    private long repeatedBytes;
    private Spool slice;

    private record Range(long start, long end) {}

    public NativeBlockSpool(Path scratch) {
        this.scratch = scratch;
        blocks = new Spool(scratch);
        slice = new Spool(scratch);
    }

    /** Takes the bytes of the blocks. Call {@link #endBlock} after each. */
    public OutputStream output() {
        return blocks;
    }

    /** @param sharedBytes those of the block that each of its slices may have to repeat */
    public void endBlock(long sharedBytes) throws IOException {
        SpoolInput counts = new SpoolInput(blocks, blockStart, new byte[COUNTS_BYTES]);
        counts.readVarUInt();
        long rows = counts.readVarUInt();
        if (rows > 2 * NativeBlockSlicer.SLICE_ROWS || blocks.size() - blockStart > NativeBlockSlicer.SLICE_BYTES) {
            largeBlocks.add(new Range(blockStart, blocks.size()));
            repeatedBytes +=
                    NativeBlockSlicer.slicesOf(blocks.size() - blockStart, rows) * (COUNTS_BYTES + sharedBytes);
        }
        blockStart = blocks.size();
    }

    /** An upper bound on the length of {@link #open}'s stream. */
    public long bytes() {
        return blocks.size() + repeatedBytes;
    }

    /** Returns the rows as Native. It may be called only once. */
    public InputStream open() {
        return new Slicing();
    }

    @Override
    public void close() throws IOException {
        try (blocks) {
            slice.close();
        }
    }

    private final class Slicing extends BulkInputStream {
        private long position;
        private @Nullable NativeBlockSlicer slicer;
        private InputStream unreadSlice = InputStream.nullInputStream();

        @Override
        public int read(byte[] into, int offset, int length) {
            try {
                int count = unreadSlice.read(into, offset, length);
                while (count < 0 && nextSlice()) {
                    count = unreadSlice.read(into, offset, length);
                }
                return count < 0 ? readSmallBlocks(into, offset, length) : count;
            } catch (IOException failure) {
                // The reader would take an IOException for bad input, but it is the disk's.
                throw ShardgateException.of(failure);
            }
        }

        private int readSmallBlocks(byte[] into, int offset, int length) throws IOException {
            long end = largeBlocks.isEmpty()
                    ? blocks.size()
                    : largeBlocks.getFirst().start();
            int count = blocks.input(position).read(into, offset, (int) Math.min(length, end - position));
            position += Math.max(0, count);
            return count;
        }

        private boolean nextSlice() throws IOException {
            slice.close();
            slice = new Spool(scratch);
            unreadSlice = slice.input();
            while (slicer == null || !slicer.writeNext(slice)) {
                if (largeBlocks.isEmpty() || largeBlocks.getFirst().start() > position) {
                    return false;
                }
                Range block = largeBlocks.removeFirst();
                slicer = new NativeBlockSlicer(blocks, block.start(), block.end() - block.start());
                position = block.end();
            }
            return true;
        }
    }
}
