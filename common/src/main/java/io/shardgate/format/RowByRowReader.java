package io.shardgate.format;

import io.shardgate.data.Field;
import io.shardgate.data.InputBlock;
import io.shardgate.data.Padding;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Gathers rows into blocks, and says where in the data an error is. */
abstract class RowByRowReader implements RowReader {
    /** From its first rows and the body's length, the columns are given their final size, which spares them growing. */
    private static final int SAMPLE_ROWS = 1024;

    final List<Field> fields;
    final Settings settings;
    final Input input;
    final ColumnNames names;

    /** The number of the row being read, from 1. Headers and blank lines do not count. */
    long row = 1;
    /** The column whose value is being read, or {@link ColumnNames#NONE}. */
    int column = ColumnNames.NONE;

    long skippedRows;
    private final long bodyBytes;
    private boolean started;
    private boolean finished;

    RowByRowReader(Body body) {
        fields = body.fields();
        settings = body.settings();
        input = new Input(body.stream(), body.context());
        bodyBytes = body.context().bodyBytes();
        names = new ColumnNames(fields, settings);
    }

    /** Reads what comes before the rows, and forgets what an earlier body had there. */
    abstract void start();

    /** Appends the next row's values, or returns false at the end of the data. */
    abstract boolean readRow(Rows rows);

    /** Appends as many rows as the format has a quicker way to, within the block's limits, and says how many. */
    int readRun(Rows rows, int maxRows, long maxBytes) {
        return 0;
    }

    @Override
    public final @Nullable InputBlock read(int maxRows, long maxBytes, Padding padding) {
        if (finished) {
            return null;
        }
        if (!started) {
            started = true;
            start();
        }
        Rows rows = new Rows(fields, settings, padding);
        do {
            finished = !appendRow(rows);
            if (rows.size() == SAMPLE_ROWS && row == SAMPLE_ROWS + 1) {
                double inBody = bodyBytes / (double) Math.max(1, input.offset());
                double inBlock = Math.min(maxRows / (double) SAMPLE_ROWS, maxBytes / (double) rows.byteSize());
                rows.expectTimes((int) Math.min(inBody * 1.05 + 1, inBlock));
            }
            if (row > SAMPLE_ROWS) {
                row += readRun(rows, Math.min(maxRows, padding.nextCheck(rows.size())), maxBytes);
            }
        } while (!finished && !rows.isFull(maxRows, maxBytes));
        return rows.size() == 0 ? null : rows.toBlock();
    }

    /** Begins another body, whose rows are to be taken with {@link #appendRow}. */
    final void restart(byte[] body) {
        input.reset(body);
        row = 1;
        column = ColumnNames.NONE;
        start();
    }

    /** Returns false at the end of the data. */
    final boolean appendRow(Rows rows) {
        if (!readRow(rows)) {
            return false;
        }
        rows.endRows(1);
        try {
            rows.checkArraySizes();
        } catch (ShardgateException unequal) {
            column = ColumnNames.NONE;
            throw located(unequal);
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
    final ShardgateException located(ShardgateException error) {
        if (input.failed()) {
            return error;
        }
        ShardgateException located = error.withDetail("row", row);
        if (column == ColumnNames.NONE) {
            return located.withMessage("Row " + row + ": " + error.message());
        }
        String name = fields.get(column).name();
        return located.withDetail("column", name)
                .withMessage("Row " + row + ", column " + name + ": " + error.message());
    }
}
