package io.shardgate.format.rowbinary;

import io.shardgate.error.ShardgateException;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.InputBuffer;

/**
 * Reads the whole RowBinary rows in the input's window a column at a time, so that each loop meets only one type. It
 * neither refills nor reports: whatever it cannot take is left to be read row by row.
 */
final class ColumnwiseRowReader {
    /** So few that their bytes and their starts stay in the processor's nearest cache. A wider row goes alone. */
    private static final int MOST_VALUES = 1536;

    private final InputBuffer input;
    private final int[] columns;
    private final BinaryValueCodec[] codecs;
    private final long zeroRowBytes;
    /** For each value of a row, where it starts in each row of the run. */
    private final int[][] starts;

    private boolean hasMetBadValue;

    /** @param zeroRowBytes the memory of a row of zeros. No row without lists needs more than that and its data's length */
    ColumnwiseRowReader(InputBuffer input, int[] columns, BinaryValueCodec[] codecs, long zeroRowBytes) {
        this.input = input;
        this.columns = columns;
        this.codecs = codecs;
        this.zeroRowBytes = zeroRowBytes;
        starts = new int[codecs.length][Math.max(1, MOST_VALUES / codecs.length)];
    }

    /** Appends rows without passing either limit, and says how many. */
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
            // Only reading row by row finds the first bad value, which may be in a later column.
            hasMetBadValue = true;
            rows.truncate(rows.size());
            input.position = from;
            return 0;
        }
        input.position = to;
        rows.endRows(count);
        return count;
    }

    /** Notes where their values start, and moves the position past them. */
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
