package io.shardgate.format;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.InputBlock;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Parses the data of one insert into blocks. A subclass parses one row at a time. This class gathers the rows into
 * blocks, and adds the row number and the column to errors. A reader does not close its stream, and must not be used
 * after it has thrown.
 */
public abstract class RowReader {
    /**
     * After this many rows, the block's final size is estimated from the body's length and reserved, so that the
     * columns need not grow repeatedly.
     */
    private static final int SAMPLE_ROWS = 1024;

    protected final List<Field> fields;
    protected final Settings settings;
    protected final InputBuffer input;
    protected final ColumnMatcher matcher;

    /** See {@link ReaderInput#firstRetired}. */
    protected final int firstRetired;

    /** The number of the row being read, from 1. Headers and blank lines do not count. */
    protected long row = 1;
    /** The column whose value is being read, or {@link ColumnMatcher#NONE}. */
    protected int column = ColumnMatcher.NONE;

    protected long skippedRows;
    private final long bodyBytes;
    private boolean started;
    private boolean finished;

    protected RowReader(ReaderInput source) {
        this(source, source.fields());
    }

    /** @param nameable the columns, followed by anything else that a header may name */
    protected RowReader(ReaderInput source, List<Field> nameable) {
        fields = source.fields();
        settings = source.settings();
        input = new InputBuffer(source.stream(), source.context());
        bodyBytes = source.context().bodyBytes();
        firstRetired = source.firstRetired();
        matcher = new ColumnMatcher(nameable, firstRetired, fields.size(), settings);
    }

    /**
     * Reads whatever precedes the rows, such as a header. After {@link #restart}, it must discard the previous body's
     * header.
     */
    protected abstract void start();

    /** Appends the next row's values, or returns false at the end of the data. */
    protected abstract boolean readRow(InputBlockBuilder rows);

    /**
     * An optional fast path that appends several rows at once, within the block's limits. Returns how many it appended.
     */
    protected int readManyRows(InputBlockBuilder rows, int maxRows, long maxBytes) {
        return 0;
    }

    /** Estimates how much of the data has been read, as a fraction. It is negative if the length is not known. */
    public double shareRead() {
        return Math.max(1, bytesRead()) / (double) bodyBytes;
    }

    /** The bytes that the rows so far have taken in the data. */
    protected long bytesRead() {
        return input.offset();
    }

    public final @Nullable InputBlock read(int maxRows, long maxBytes) {
        return read(maxRows, maxBytes, AddedColumnPadding.NONE);
    }

    /**
     * Returns the next rows in new columns, or null after the last row. A block ends with the row that reaches either
     * limit. The same rows therefore give the same blocks in every format and however the stream was chunked, which the
     * deduplication of retries relies on.
     */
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
                double inBody = 1 / shareRead();
                double inBlock = Math.min(maxRows / (double) SAMPLE_ROWS, maxBytes / (double) rows.byteSize());
                rows.reserveTimes((int) Math.min(inBody * 1.05 + 1, inBlock));
            }
            if (row > SAMPLE_ROWS) {
                row += readManyRows(rows, Math.min(maxRows, padding.nextCheck(rows.size())), maxBytes);
            }
        } while (!finished && !rows.isFull(maxRows, maxBytes));
        return rows.size() == 0 ? null : rows.toBlock();
    }

    /** Starts reading another body, whose rows the caller takes with {@link #appendRow}. */
    public final void restart(byte[] body) {
        input.reset(body);
        row = 1;
        column = ColumnMatcher.NONE;
        start();
    }

    /** Appends and completes the next row. Returns false at the end of the data. */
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

    /**
     * Returns how many lines were skipped so far: titles, rows of empty cells, and those that the settings say to skip.
     */
    public final long skippedRows() {
        return skippedRows;
    }

    /** Sets the listener for the rows that are skipped for an error. Only text formats can skip one. */
    public void onBadRow(BadRowListener listener) {}

    /** Returns the lines of names and types as they were sent, if there is a listener for bad rows. */
    public byte[] headerText() {
        return new byte[0];
    }

    /** Returns the first few field names that matched no column. */
    public final Set<String> skippedFields() {
        return matcher.skipped();
    }

    /**
     * Adds the row and the column to an error in the data. A failure of the stream, such as a timeout, is returned
     * unchanged.
     */
    protected final ShardgateException withLocation(ShardgateException error) {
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
