package io.shardgate.format.rowbinary;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.InputBuffer;

/**
 * The fast path of {@link RowBinaryReader}. It finds the complete rows that are already buffered and decodes them a
 * column at a time, so that each inner loop meets only one type.
 *
 * <p>It never refills the buffer and never reports an error. A row that it cannot decode is left to the caller, which
 * reads it value by value.
 */
final class ColumnwiseRowReader {
    /**
     * The most values in one batch of rows. Their bytes and offsets then fit in the L1 cache. A row with more values is
     * a batch by itself.
     */
    private static final int MOST_VALUES = 1536;

    private final InputBuffer input;
    private final int[] columns;
    private final BinaryValueCodec[] codecs;
    private final long zeroRowBytes;
    /** {@code starts[field][row]} is the offset of that value in the buffer. */
    private final int[][] starts;

    private boolean hasMetBadValue;

    /**
     * @param zeroRowBytes the memory that a row of zeros takes. A row without arrays or maps takes at most this plus
     *     the length of its encoded form
     */
    ColumnwiseRowReader(InputBuffer input, int[] columns, BinaryValueCodec[] codecs, long zeroRowBytes) {
        this.input = input;
        this.columns = columns;
        this.codecs = codecs;
        this.zeroRowBytes = zeroRowBytes;
        starts = new int[codecs.length][Math.max(1, MOST_VALUES / codecs.length)];
    }

    /** Appends rows without exceeding either limit of the block, and returns how many it appended. */
    int appendTo(InputBlockBuilder rows, int maxRows, long maxBytes) {
        int from = input.position;
        long fitting = (maxBytes - rows.byteSize() - (input.limit - from)) / zeroRowBytes;
        int count = hasMetBadValue ? 0 : findRows(Math.min(fitting, maxRows - rows.size()));
        if (count == 0) {
            return 0;
        }
        int to = input.position;
        try {
            for (int i = 0; i < codecs.length; i++) {
                if (columns[i] != ColumnMatcher.NONE) {
                    codecs[i].readEach(input, starts[i], count, rows.column(columns[i]));
                }
            }
        } catch (ShardgateException unreadable) {
            // The error must name the first bad value of the data, which may be in a later column of an earlier row.
            // Undo the batch, so that the caller finds that value row by row.
            hasMetBadValue = true;
            rows.truncate(rows.size());
            input.position = from;
            return 0;
        }
        input.position = to;
        rows.endRows(count);
        return count;
    }

    /** Records the offsets of the values of up to {@code most} rows, and moves the input's position past those rows. */
    private int findRows(long most) {
        int count = 0;
        while (count < most && count < starts[0].length && findRow(count)) {
            count++;
        }
        return count;
    }

    private boolean findRow(int row) {
        int at = input.position;
        for (int i = 0; i < codecs.length && at <= input.limit; i++) {
            starts[i][row] = at;
            at = codecs[i].end(input.bytes, at);
        }
        if (at > input.limit || !input.allowsRowOf(at - input.position)) {
            return false;
        }
        input.position = at;
        return true;
    }
}
