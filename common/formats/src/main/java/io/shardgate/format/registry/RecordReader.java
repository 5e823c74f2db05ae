package io.shardgate.format.registry;

import io.shardgate.block.InputBlock;
import io.shardgate.error.ErrorCode;
import io.shardgate.format.ColumnMatcher;
import io.shardgate.format.InputBlockBuilder;
import io.shardgate.format.InputContext;
import io.shardgate.format.ReaderInput;
import io.shardgate.format.RowReader;
import io.shardgate.settings.Settings;
import io.shardgate.type.Field;
import java.io.InputStream;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads many small messages, such as Kafka records, into one block. Each record is parsed as if it were a whole insert,
 * and adds either all of its rows or none. One {@link RowReader} is reused for all of them, because opening a reader
 * costs more than reading a row.
 */
public final class RecordReader {
    private final InputFormat format;
    private final ReaderInput template;
    private final long maxBytes;
    private final Set<String> skippedFields = new LinkedHashSet<>();
    private @Nullable RowReader reusable;
    private InputBlockBuilder rows;
    private long skippedRows;

    /** @param maxBytes the most memory that one record's rows may take */
    public RecordReader(
            InputFormat format, List<Field> fields, Settings settings, InputContext context, long maxBytes) {
        checkRepeatable(format);
        this.format = format;
        this.maxBytes = maxBytes;
        template = new ReaderInput(InputStream.nullInputStream(), fields, settings, context);
        rows = new InputBlockBuilder(fields, settings);
        // A format that does not suit the columns is refused here, and not as a fault of every record.
        reusable = open();
    }

    /** Refuses a format in which a record could give other rows when it is read again, or which is for whole files. */
    public static void checkRepeatable(InputFormat format) {
        if (format == InputFormat.VALUES) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Records cannot be in the format Values, whose expressions may give other values each time");
        } else if (format == InputFormat.PARQUET) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Records cannot be in the format Parquet. Send each file as an insert, or the rows in another format");
        }
    }

    /** Appends the record's rows and returns their number. After a failure, the next record can still be read. */
    public int read(byte[] record) {
        int before = rows.size();
        try {
            append(record, rows.byteSize() + maxBytes);
        } catch (RuntimeException unreadable) {
            rows.truncate(before);
            dropReusableReader();
            throw unreadable;
        }
        return rows.size() - before;
    }

    public long byteSize() {
        return rows.byteSize();
    }

    /** Returns the rows that were read since the last call, and starts a new block. */
    public InputBlock takeBlock() {
        InputBlock block = rows.toBlock();
        rows = new InputBlockBuilder(template.fields(), template.settings());
        return block;
    }

    /** Returns how many lines were skipped in the records that were read successfully. */
    public long skippedRows() {
        return skippedRows;
    }

    /** Returns the first few field names that matched no column. */
    public Set<String> skippedFields() {
        dropReusableReader();
        return skippedFields;
    }

    private void append(byte[] record, long byteLimit) {
        RowReader reader = reusable != null ? reusable : open();
        reusable = reader;
        long skippedBefore = reader.skippedRows();
        reader.restart(record);
        while (reader.appendRow(rows)) {
            checkSize(byteLimit);
        }
        skippedRows += reader.skippedRows() - skippedBefore;
    }

    private RowReader open() {
        return format.open(template.stream(), template.fields(), template.settings(), template.context());
    }

    private void checkSize(long byteLimit) {
        if (rows.byteSize() > byteLimit) {
            throw ErrorCode.LIMIT_EXCEEDED.exception(
                    "The rows of one record take more than " + (maxBytes >> 20) + " MiB. Send fewer in each");
        }
    }

    private void dropReusableReader() {
        if (reusable != null && skippedFields.size() < ColumnMatcher.MAX_REMEMBERED) {
            skippedFields.addAll(reusable.skippedFields());
        }
        reusable = null;
    }
}
