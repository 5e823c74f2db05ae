package io.shardgate.format.parquet.file;

import io.shardgate.error.ErrorCode;
import io.shardgate.format.InputContext;
import java.util.function.LongConsumer;

/** Keeps the reading of one file within the limits on a body, on a row and on memory. */
public final class ReadBudget {
    /** More would not fit in the heap beside the blocks that are being built. */
    private static final long MAX_HEAP_BYTES = Runtime.getRuntime().maxMemory() / 3;

    /** What a value takes on the heap besides its own bytes: its levels, and its offset or the rest of its long. */
    private static final int VALUE_OVERHEAD_BYTES = 12;

    /** A batch is on the heap as it was read, as it was converted, and with its NULLs put in. */
    private static final int BATCH_COPIES = 3;

    private static final long BATCH_STEP_BYTES = 1 << 20;

    private final long maxDecodedBytes;
    private final int maxRowBytes;
    private final LongConsumer reserveMemory;
    private final Holding batch = new Holding();
    private long heapBytes;
    private long reservedBytes;
    private long pageBytes;
    private long valueBytes;
    private long rowBytes;
    private long batchBytes;

    /** Heap that is needed for a while, and is then given back all at once. */
    public final class Holding {
        private long bytes;

        /** Call this before the memory is allocated. */
        public void add(long more) {
            if (more < 0) {
                throw FileErrors.damaged("a size is negative");
            } else if (more > MAX_HEAP_BYTES - heapBytes) {
                throw ErrorCode.LIMIT_EXCEEDED.exception("Reading the Parquet file would take more than "
                        + (MAX_HEAP_BYTES >> 20)
                        + " MiB of memory, for its footer, a page of each column and a batch of rows."
                        + " Write it with smaller pages, row groups or arrays, or raise the heap");
            }
            bytes += more;
            heapBytes += more;
            if (heapBytes > reservedBytes) {
                reservedBytes = heapBytes;
                reserveMemory.accept(heapBytes);
            }
        }

        public void release() {
            heapBytes -= bytes;
            bytes = 0;
        }
    }

    public ReadBudget(InputContext context, long maxDecodedBytes) {
        this.maxDecodedBytes = maxDecodedBytes;
        maxRowBytes = context.maxRowBytes();
        reserveMemory = context.reserveMemory();
    }

    Holding newHolding() {
        return new Holding();
    }

    /** Gives back the memory of the rows that were read so far. */
    public void startBatch() {
        batch.release();
        batchBytes = 0;
    }

    /** The heap that the rows of this batch take as they were read. */
    public long batchBytes() {
        return batchBytes;
    }

    /** Charges the batch for memory that no value of the file stands for, such as padding. */
    public void addToBatch(long bytes) {
        batchBytes += bytes;
        if (BATCH_COPIES * batchBytes > batch.bytes) {
            batch.add(BATCH_COPIES * batchBytes - batch.bytes + BATCH_STEP_BYTES);
        }
    }

    /** Counts a value, a NULL or an empty list by its size without encoding or compression. */
    void countValue(int bytes) {
        rowBytes += bytes;
        if (rowBytes > maxRowBytes) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "A row is longer than the limit of " + maxRowBytes + " bytes (shardgate.limits.row)");
        }
        addToBatch((long) bytes + VALUE_OVERHEAD_BYTES);
    }

    public void endRow() {
        valueBytes += rowBytes;
        rowBytes = 0;
        checkDecodedSize(valueBytes);
    }

    void countPage(long bytes) {
        pageBytes += bytes;
        checkDecodedSize(pageBytes);
    }

    void checkDecodedSize(long bytes) {
        if (bytes > maxDecodedBytes) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("Decoded, the Parquet file is larger than " + maxDecodedBytes
                    + " bytes (shardgate.limits.body). Send the rows in several files, or use shardgate load");
        }
    }
}
