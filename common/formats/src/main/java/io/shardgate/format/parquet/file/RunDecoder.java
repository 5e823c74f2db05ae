package io.shardgate.format.parquet.file;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.jspecify.annotations.Nullable;

/**
 * Reads levels, booleans or dictionary indexes, which are runs of repeated or bit-packed numbers. The library's decoder
 * allocates whatever a run claims, and makes up zeros for one that is cut off, so the runs are measured first.
 */
final class RunDecoder {
    /** The last run may lack the bytes of its padding, which is at most this many groups. */
    private static final int MAX_MISSING_GROUPS = 64;

    private final @Nullable RunLengthBitPackingHybridDecoder runs;
    private final int highest;
    private long numbersLeft;

    /** Numbers that can only be 0 are not stored. */
    RunDecoder(ByteBuffer bytes, int highest, ReadBudget.Holding memory) {
        this(bytes, BytesUtils.getWidthFromMaxInt(highest), highest, memory);
    }

    RunDecoder(ByteBuffer bytes, int bitWidth, int highest, ReadBudget.Holding memory) {
        this.highest = highest;
        FileErrors.require(bitWidth >= 0 && bitWidth <= Integer.SIZE, "a page has numbers of more than 32 bits");
        if (bitWidth == 0) {
            runs = null;
            numbersLeft = Long.MAX_VALUE;
        } else {
            measure(bytes.duplicate(), bitWidth, memory);
            runs = new RunLengthBitPackingHybridDecoder(bitWidth, ByteBufferInputStream.wrap(bytes.slice()));
        }
    }

    /** Takes runs that begin with their length in bytes. */
    static ByteBuffer takeWithLength(ByteBuffer bytes) {
        int length = bytes.order(ByteOrder.LITTLE_ENDIAN).getInt();
        ByteBuffer runs = bytes.slice(bytes.position(), length);
        bytes.position(bytes.position() + length);
        return runs;
    }

    int next() throws IOException {
        FileErrors.require(numbersLeft-- > 0, "a page has too few values");
        int number = runs == null ? 0 : runs.readInt();
        FileErrors.require(number >= 0 && number <= highest, "a level or a dictionary index is out of range");
        return number;
    }

    /** Stops at the first thing that is no run, since some writers leave padding after the last. */
    private void measure(ByteBuffer rest, int bitWidth, ReadBudget.Holding memory) {
        long mostGroups = 0;
        for (long header = varint(rest); header > 1; header = varint(rest)) {
            long count = header >>> 1;
            boolean isPacked = (header & 1) == 1;
            long claimed = isPacked ? count * bitWidth : (bitWidth + Byte.SIZE - 1) / Byte.SIZE;
            int present = (int) Math.min(claimed, rest.remaining());
            if (isPacked) {
                FileErrors.require(
                        count <= present / bitWidth + MAX_MISSING_GROUPS, "a run goes past the end of its page");
                mostGroups = Math.max(mostGroups, count);
                numbersLeft += (long) present * Byte.SIZE / bitWidth;
            } else if (present == claimed) {
                numbersLeft += count;
            }
            rest.position(rest.position() + present);
        }
        // A group is eight numbers, which the library holds both packed and as ints.
        memory.add(mostGroups * (bitWidth + Byte.SIZE * Integer.BYTES));
    }

    /** Reads an unsigned number of up to 32 bits, or returns -1. */
    static long varint(ByteBuffer bytes) {
        long value = 0;
        for (int shift = 0; shift < Integer.SIZE && bytes.hasRemaining(); shift += 7) {
            byte next = bytes.get();
            value |= (next & 0x7FL) << shift;
            if (next >= 0) {
                return value >>> Integer.SIZE == 0 ? value : -1;
            }
        }
        return -1;
    }
}
