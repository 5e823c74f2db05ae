package io.shardgate.format;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers rows into blocks, and says where in the data an error is. */
public abstract class AbstractRowReader implements RowReader {
    /** From its first rows and the body's length, the columns are given their final size, which spares them growing. */
    private static final int SAMPLE_ROWS = 1024;

    public final List<Field> fields;
    public final Settings settings;
    public final InputBuffer input;
    public final ColumnMatcher names;

    /** The number of the row being read, from 1. Headers and blank lines do not count. */
    public long row = 1;
    /** The column whose value is being read, or {@link ColumnMatcher#NONE}. */
    public int column = ColumnMatcher.NONE;

    public long skippedRows;
    private final long bodyBytes;
    private boolean started;
    private boolean finished;

    public AbstractRowReader(ReadSource source) {
        fields = source.fields();
        settings = source.settings();
        input = new InputBuffer(source.stream(), source.context());
        bodyBytes = source.context().bodyBytes();
        names = new ColumnMatcher(fields, settings);
    }

    /** Reads what comes before the rows, and forgets what an earlier body had there. */
    public abstract void start();

    /** Appends the next row's values, or returns false at the end of the data. */
    public abstract boolean readRow(InputBlockBuilder rows);

    /** Appends as many rows as the format has a quicker way to, within the block's limits, and says how many. */
    public int readManyRows(InputBlockBuilder rows, int maxRows, long maxBytes) {
        return 0;
    }

    @Override
    public final @Nullable InputBlock read(int maxRows, long maxBytes, AddedColumnPadding padding) {
        if (finished) {
            return null;
        }
        if (!started) {
            started = true;
            start();
        }
        InputBlockBuilder rows = new InputBlockBuilder(fields, settings, padding);
        do {
            finished = !appendRow(rows);
            if (rows.size() == SAMPLE_ROWS && row == SAMPLE_ROWS + 1) {
                double inBody = bodyBytes / (double) Math.max(1, input.offset());
                double inBlock = Math.min(maxRows / (double) SAMPLE_ROWS, maxBytes / (double) rows.byteSize());
                rows.reserveTimes((int) Math.min(inBody * 1.05 + 1, inBlock));
            }
            if (row > SAMPLE_ROWS) {
                row += readManyRows(rows, Math.min(maxRows, padding.nextCheck(rows.size())), maxBytes);
            }
        } while (!finished && !rows.isFull(maxRows, maxBytes));
        return rows.size() == 0 ? null : rows.toBlock();
    }

    /** Begins another body, whose rows are to be taken with {@link #appendRow}. */
    public final void restart(byte[] body) {
        input.reset(body);
        row = 1;
        column = ColumnMatcher.NONE;
        start();
    }

    /** Returns false at the end of the data. */
    public final boolean appendRow(InputBlockBuilder rows) {
        if (!readRow(rows)) {
            return false;
        }
        rows.endRows(1);
        try {
            rows.checkArraySizes();
        } catch (ShardgateException unequal) {
            column = ColumnMatcher.NONE;
            throw withLocation(unequal);
        }
        row++;
        return true;
    }

    @Override
    public final long skippedRows() {
        return skippedRows;
    }

    @Override
    public final Set<String> skippedFields() {
        return names.skipped();
    }

    /** Adds the row and column to an error in the data. Those of the stream, such as a timeout, pass as they are. */
    public final ShardgateException withLocation(ShardgateException error) {
        if (input.failed()) {
            return error;
        }
        ShardgateException located = error.withDetail("row", row);
        if (column == ColumnMatcher.NONE) {
            return located.withMessage("Row " + row + ": " + error.message());
        }
        String name = fields.get(column).name();
        return located.withDetail("column", name)
                .withMessage("Row " + row + ", column " + name + ": " + error.message());
    }
}
