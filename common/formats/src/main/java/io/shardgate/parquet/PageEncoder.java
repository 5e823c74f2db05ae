package io.shardgate.parquet;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import java.util.Arrays;
import org.apache.parquet.format.Type;

/** Writes values in the encodings of the Parquet specification. Each method encodes a whole column chunk. */
final class PageEncoder {
    static final int GROUP = 8;
    private static final int SHORTEST_RUN = 2 * GROUP;
    private static final int MINIBLOCK = 32;
    private static final int MINIBLOCKS = 4;
    private static final int BLOCK = MINIBLOCK * MINIBLOCKS;

    private PageEncoder() {}

    static int bitWidth(long largest) {
        return Long.SIZE - Long.numberOfLeadingZeros(largest);
    }

    /** Writes the PLAIN encoding. */
    static void plain(Column column, Type type, PageBuffer out) {
        if (column instanceof LongColumn numbers) {
            plainNumbers(numbers, type, out);
            return;
        }
        BytesColumn strings = (BytesColumn) column;
        for (int row = 0; row < strings.size(); row++) {
            if (type == Type.BYTE_ARRAY) {
                out.putInt(strings.length(row));
            }
            out.put(strings.bytes(), strings.start(row), strings.end(row));
        }
    }

    private static void plainNumbers(LongColumn numbers, Type type, PageBuffer out) {
        if (type == Type.BOOLEAN) {
            out.putPacked(numbers.values(), 0, numbers.size(), 1);
            return;
        }
        int width = type == Type.INT64 || type == Type.DOUBLE ? Long.BYTES : Integer.BYTES;
        for (int row = 0; row < numbers.size(); row++) {
            long bits = type == Type.FLOAT ? Float.floatToIntBits((float) numbers.getDouble(row)) : numbers.get(row);
            out.putLittleEndian(bits, width);
        }
    }

    /** Writes the hybrid of RLE and bit-packing, which Parquet uses for levels and dictionary codes. */
    static void rleHybrid(int[] values, int count, int width, PageBuffer out) {
        int packedFrom = 0;
        int next = 0;
        while (next < count) {
            int runEnd = next + 1;
            while (runEnd < count && values[runEnd] == values[next]) {
                runEnd++;
            }
            if (runEnd - next < SHORTEST_RUN) {
                next += GROUP;
            } else {
                packedGroups(values, packedFrom, next, width, out);
                out.putVarint((long) (runEnd - next) << 1);
                out.putLittleEndian(values[next], (width + 7) / 8);
                next = runEnd;
                packedFrom = runEnd;
            }
        }
        packedGroups(values, packedFrom, count, width, out);
    }

    private static void packedGroups(int[] values, int from, int to, int width, PageBuffer out) {
        if (from < to) {
            int groups = (to - from + GROUP - 1) / GROUP;
            out.putVarint(2L * groups + 1);
            long[] wide = new long[Math.min(to - from, BLOCK)];
            for (int next = from; next < to; next += BLOCK) {
                int count = Math.min(BLOCK, to - next);
                for (int i = 0; i < count; i++) {
                    wide[i] = values[next + i];
                }
                out.putPacked(wide, 0, count, width);
            }
        }
    }

    /** Writes DELTA_BINARY_PACKED, for at least one value. Differences wrap around at the physical type's width. */
    static void deltas(LongColumn column, Type type, PageBuffer out) {
        int unusedBits = type == Type.INT32 ? Integer.SIZE : 0;
        long[] values = column.values();
        out.putVarint(BLOCK);
        out.putVarint(MINIBLOCKS);
        out.putVarint(column.size());
        out.putZigzag((values[0] << unusedBits) >> unusedBits);
        long[] deltas = new long[BLOCK];
        for (int from = 1; from < column.size(); from += BLOCK) {
            int count = Math.min(BLOCK, column.size() - from);
            long least = Long.MAX_VALUE;
            for (int i = 0; i < count; i++) {
                deltas[i] = ((values[from + i] - values[from + i - 1]) << unusedBits) >> unusedBits;
                least = Math.min(least, deltas[i]);
            }
            Arrays.fill(deltas, count, BLOCK, least);
            deltaBlock(deltas, least, out);
        }
    }

    private static void deltaBlock(long[] deltas, long least, PageBuffer out) {
        out.putZigzag(least);
        int widthsAt = out.size();
        out.putLittleEndian(0, MINIBLOCKS);
        for (int from = 0; from < BLOCK; from += MINIBLOCK) {
            long usedBits = 0;
            for (int i = from; i < from + MINIBLOCK; i++) {
                deltas[i] -= least;
                usedBits |= deltas[i];
            }
            out.array()[widthsAt + from / MINIBLOCK] = (byte) bitWidth(usedBits);
            out.putPacked(deltas, from, from + MINIBLOCK, bitWidth(usedBits));
        }
    }

    /** Writes DELTA_LENGTH_BYTE_ARRAY, for at least one value. */
    static void deltaLengthByteArray(BytesColumn strings, PageBuffer out) {
        long[] lengths = new long[strings.size()];
        Arrays.setAll(lengths, strings::length);
        deltas(new LongColumn(lengths), Type.INT32, out);
        out.put(strings.bytes(), 0, strings.end(strings.size() - 1));
    }
}
