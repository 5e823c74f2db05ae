package io.shardgate.insert;

import io.shardgate.block.InputBlock;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.registry.InputFormat;
import io.shardgate.type.ArrayType;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import io.shardgate.type.FixedStringType;
import io.shardgate.type.MapType;
import java.util.List;

/** One insert's share of the memory budget, held only while its rows are being read. */
final class InsertMemory implements AutoCloseable {
    /** A block is held as it grows, filled, divided and packed. */
    private static final int COPIES = 4;

    /** Even alone, a larger block and its copies would not fit. */
    private static final long LARGEST_BLOCK_BYTES =
            Math.max(2 * BlockSquasher.MAX_BLOCK_BYTES, Runtime.getRuntime().maxMemory() / 7);

    /** A full block passes its size by a row, and small defaults add a little to any block. */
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

    /** The most that a body could stand for, which is far more than its length. */
    static long mostRowBytes(long bytes, InputFormat format, List<Field> fields) {
        if (bytes < 0 || bytes > BlockSquasher.MAX_BLOCK_BYTES) {
            return BlockSquasher.MAX_BLOCK_BYTES;
        }
        // Two bytes, {}, make a row. In Native one byte repeats a dictionary's value, which may be half of the body.
        long rowBytes = 0;
        for (Field field : fields) {
            rowBytes += width(field.type());
        }
        long repeated = format == InputFormat.NATIVE ? bytes * bytes / 4 : 0;
        return bytes + bytes / 2 * rowBytes + repeated;
    }

    /** For a block that may grow to this size, or until it is full. */
    void coverGrowthTo(long bytes) {
        cover(COPIES * Math.min(bytes, BlockSquasher.MAX_BLOCK_BYTES));
    }

    /** For a block that a long last row, or its defaults, make larger than was foreseen. */
    void coverBlock(long bytes) {
        if (bytes > LARGEST_BLOCK_BYTES) {
            throw ErrorCode.LIMIT_EXCEEDED.exception("With its defaults filled in, a block takes " + (bytes >> 20)
                    + " MiB, and this heap allows " + (LARGEST_BLOCK_BYTES >> 20)
                    + " MiB. Lower max_insert_block_size and min_insert_block_size_rows, or send shorter rows");
        }
        cover(COPIES * bytes);
    }

    void cover(long heapBytes) {
        if (heapBytes > reservedBytes + reservedBytes / 8 + TOLERANCE_BYTES) {
            reservation = budget.enlarge(reservation, heapBytes);
            reservedBytes = heapBytes;
        }
    }

    /** The same blocks. Waiting for queues and shards, which comes after the last, needs no memory. */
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

    /** The memory that the shortest text can make one value take, to within a small factor. */
    private static long width(DataType type) {
        DataType base = type.baseType();
        if (base instanceof ArrayType array) {
            return width(array.element());
        } else if (base instanceof MapType map) {
            return width(map.key()) + width(map.value());
        }
        return Long.BYTES + (base instanceof FixedStringType fixed ? fixed.length() : 0L);
    }
}
