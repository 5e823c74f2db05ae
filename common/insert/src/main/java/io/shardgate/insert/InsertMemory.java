package io.shardgate.insert;

import io.shardgate.block.InputBlock;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.type.Field;
import java.util.List;

/** One insert's reservation in the memory budget. It is held only while the insert's rows are being read. */
final class InsertMemory implements AutoCloseable {
    /** A block is in memory up to four times: as it is read, with its defaults, split by shard, and packed. */
    private static final int COPIES = 4;

    /** A larger block and its copies would not fit in the heap, even with no other insert running. */
    private static final long LARGEST_BLOCK_BYTES =
            Math.max(2 * BlockSquasher.MAX_BLOCK_BYTES, Runtime.getRuntime().maxMemory() / 7);

    /**
     * An excess that needs no larger reservation. A full block exceeds its limit by a row, and defaults add a little.
     */
    private static final long TOLERANCE_BYTES = 512 << 10;

    private final MemoryBudget budget;
    private long reservedBytes;
    private MemoryBudget.Reservation reservation;

    InsertMemory(MemoryBudget budget, long blockBytes) {
        this.budget = budget;
        reservedBytes = COPIES * Math.min(blockBytes, BlockSquasher.MAX_BLOCK_BYTES);
        reservation = budget.reserve(reservedBytes);
    }

    static InsertMemory forFullBlocks(MemoryBudget budget) {
        return new InsertMemory(budget, BlockSquasher.MAX_BLOCK_BYTES);
    }

    static InsertMemory forBytes(MemoryBudget budget, long bytes, InputFormat format, List<Field> fields) {
        return new InsertMemory(budget, mostRowBytes(bytes, format, fields));
    }

    /**
     * An upper bound on the memory that the rows of a body take once parsed, which is far more than the body's length.
     */
    static long mostRowBytes(long bytes, InputFormat format, List<Field> fields) {
        if (bytes < 0 || bytes > BlockSquasher.MAX_BLOCK_BYTES || format == InputFormat.PARQUET) {
            return BlockSquasher.MAX_BLOCK_BYTES;
        }
        // In JSON, the two bytes {} make a whole row. In Native, each byte can repeat a dictionary entry that is half
        // as long as the body.
        long rowBytes = 0;
        for (Field field : fields) {
            rowBytes += field.type().accept(MinimalValueSize.INSTANCE);
        }
        long repeated = format == InputFormat.NATIVE ? bytes * bytes / 4 : 0;
        return bytes + bytes / 2 * rowBytes + repeated;
    }

    /** Enlarges the reservation for a block that may grow to this size, up to the size of a full block. */
    void coverGrowthTo(long bytes) {
        cover(COPIES * Math.min(bytes, BlockSquasher.MAX_BLOCK_BYTES));
    }

    /** Enlarges the reservation for a block that a long last row or its defaults have made larger than expected. */
    void coverBlock(long bytes) {
        if (bytes > LARGEST_BLOCK_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("With its defaults filled in, a block takes " + (bytes >> 20)
                    + " MiB, and this heap allows " + (LARGEST_BLOCK_BYTES >> 20)
                    + " MiB. Lower max_insert_block_size and min_insert_block_size_rows, or send shorter rows");
        }
        cover(COPIES * bytes);
    }

    /** Enlarges the reservation for a reader that holds this much while full blocks are built. */
    void coverBesideBlocks(long heapBytes) {
        cover(COPIES * BlockSquasher.MAX_BLOCK_BYTES + heapBytes);
    }

    void cover(long heapBytes) {
        if (heapBytes > reservedBytes + reservedBytes / 8 + TOLERANCE_BYTES) {
            reservation = budget.enlarge(reservation, heapBytes);
            reservedBytes = heapBytes;
        }
    }

    /**
     * Wraps the blocks so that the reservation ends after the last. Waiting for queues and shards then holds no memory.
     */
    ChunkSource releasedAfter(ChunkSource blocks) {
        return () -> {
            InputBlock block = blocks.next();
            if (block == null) {
                close();
            }
            return block;
        };
    }

    @Override
    public void close() {
        reservation.close();
        reservation = () -> {};
    }
}
