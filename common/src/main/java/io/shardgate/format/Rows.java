package io.shardgate.format;

import io.shardgate.data.Block;
import io.shardgate.data.Column;
import io.shardgate.data.DataType;
import io.shardgate.data.Field;
import io.shardgate.data.InputBlock;
import io.shardgate.data.NullableColumn;
import io.shardgate.data.Padding;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.rows.DottedArrays;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;

/** The block that is being read, and the row that is being added to it. */
final class Rows {
    /** {@link #has}, made once so that no row allocates it. */
    final IntPredicate isFilled = this::has;

    private final List<Field> fields;
    private final Column[] columns;
    private final BitSet[] omitted;
    private final DottedArrays dottedArrays;
    private final boolean omittedTakeDefaults;
    private final boolean nullIsOmitted;
    private final Padding padding;
    private int size;
    private long paddingBytes;

    Rows(List<Field> fields, Settings settings) {
        this(fields, settings, Padding.NONE);
    }

    Rows(List<Field> fields, Settings settings, Padding padding) {
        this.fields = fields;
        this.padding = padding;
        columns = new Column[fields.size()];
        omitted = new BitSet[fields.size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = fields.get(i).type().newColumn();
            omitted[i] = new BitSet(0);
        }
        dottedArrays = new DottedArrays(fields);
        omittedTakeDefaults = settings.get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS);
        nullIsOmitted = settings.get(FormatSettings.NULL_AS_DEFAULT);
    }

    static ShardgateException nullRefused(DataType type) {
        return ErrorCode.INCORRECT_DATA
                .exception("NULL does not fit " + type + ". Make it Nullable, or set input_format_null_as_default=1")
                .withDetail("value", "NULL");
    }

    int size() {
        return size;
    }

    /** Without the padding. */
    long byteSize() {
        long bytes = -paddingBytes;
        for (Column column : columns) {
            bytes += column.byteSize();
        }
        return bytes;
    }

    boolean isFull(int maxRows, long maxBytes) {
        return size >= maxRows
                || byteSize() >= maxBytes
                || (paddingBytes > Padding.MAX_BYTES && size == padding.nextCheck(size));
    }

    /** Makes room for this many times the rows so far, in all. */
    void expectTimes(int times) {
        for (int i = 0; i < columns.length && times > 1; i++) {
            columns[i].reserveFor(Collections.nCopies(times - 1, columns[i]));
        }
    }

    Column column(int index) {
        return columns[index];
    }

    /** Whether the current row has this column yet. */
    boolean has(int index) {
        return columns[index].size() > size;
    }

    /** Gives the column its next value, as one that the row lacked. */
    void omit(int index) {
        if (omittedTakeDefaults) {
            omitted[index].set(columns[index].size());
            paddingBytes += padding.of(index);
        }
        fields.get(index).type().appendDefault(columns[index]);
    }

    void appendNull(int index) {
        if (columns[index] instanceof NullableColumn) {
            columns[index].appendZero();
        } else if (nullIsOmitted) {
            omit(index);
        } else {
            throw nullRefused(fields.get(index).type());
        }
    }

    /** Ends this many rows. The columns that they do not have are omitted. */
    void endRows(int count) {
        for (int i = 0; i < columns.length; i++) {
            while (columns[i].size() < size + count) {
                omit(i);
            }
        }
        size += count;
    }

    /** Checks the row that was ended last. */
    void checkArraySizes() {
        dottedArrays.checkRow(columns, omitted, size - 1);
    }

    void discardRow() {
        for (int i = 0; i < columns.length; i++) {
            discard(i);
        }
    }

    void discard(int index) {
        columns[index].truncate(size);
        paddingBytes -= omitted[index].get(size) ? padding.of(index) : 0;
        omitted[index].clear(size);
    }

    /** Forgets the rows from this one on. */
    void truncate(int rows) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].truncate(rows);
            omitted[i].clear(rows, size + 1);
        }
        size = rows;
        paddingBytes = padding.of(List.of(omitted));
    }

    void append(InputBlock more) {
        int count = more.block().rows();
        for (int i = 0; i < columns.length; i++) {
            columns[i].appendRange(more.block().column(i), 0, count);
            BitSet own = omitted[i];
            more.omitted().get(i).stream().forEach(row -> own.set(size + row));
        }
        size += count;
    }

    InputBlock toBlock() {
        return new InputBlock(new Block(fields, List.of(columns), size), List.of(omitted));
    }
}
