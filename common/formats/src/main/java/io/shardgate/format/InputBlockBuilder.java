package io.shardgate.format;

import io.shardgate.block.AddedColumnPadding;
import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.settings.FormatSettings;
import io.shardgate.settings.Settings;
import io.shardgate.type.DataType;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.function.IntPredicate;

/** The block that is being read, and the row that is being added to it. */
public final class InputBlockBuilder {
    /** {@link #has}, made once so that no row allocates it. */
    public final IntPredicate isFilled = this::has;

    private final List<Field> fields;
    private final Column[] columns;
    private final BitSet[] omitted;
    private final NestedArrayGroups nestedArrays;
    private final boolean omittedTakeDefaults;
    private final boolean nullIsOmitted;
    private final AddedColumnPadding padding;
    private int size;
    private long paddingBytes;

    public InputBlockBuilder(List<Field> fields, Settings settings) {
        this(fields, settings, AddedColumnPadding.NONE);
    }

    InputBlockBuilder(List<Field> fields, Settings settings, AddedColumnPadding padding) {
        this.fields = fields;
        this.padding = padding;
        columns = new Column[fields.size()];
        omitted = new BitSet[fields.size()];
        for (int i = 0; i < columns.length; i++) {
            columns[i] = fields.get(i).type().newColumn();
            omitted[i] = new BitSet(0);
        }
        nestedArrays = new NestedArrayGroups(fields);
        omittedTakeDefaults = settings.get(FormatSettings.DEFAULTS_FOR_OMITTED_FIELDS);
        nullIsOmitted = settings.get(FormatSettings.NULL_AS_DEFAULT);
    }

    public static ShardgateException nullRefused(DataType type) {
        return ErrorCode.INCORRECT_DATA
                .exception("NULL does not fit " + type + ". Make it Nullable, or set input_format_null_as_default=1")
                .withDetail("value", "NULL");
    }

    public int size() {
        return size;
    }

    /** Without the padding. */
    public long byteSize() {
        long bytes = -paddingBytes;
        for (Column column : columns) {
            bytes += column.byteSize();
        }
        return bytes;
    }

    boolean isFull(int maxRows, long maxBytes) {
        return size >= maxRows
                || byteSize() >= maxBytes
                || (paddingBytes > AddedColumnPadding.MAX_BYTES && size == padding.nextCheck(size));
    }

    /** Makes room for this many times the rows so far, in all. */
    void reserveTimes(int times) {
        for (int i = 0; i < columns.length && times > 1; i++) {
            columns[i].reserveFor(Collections.nCopies(times - 1, columns[i]));
        }
    }

    public Column column(int index) {
        return columns[index];
    }

    /** Whether the current row has this column yet. */
    public boolean has(int index) {
        return columns[index].size() > size;
    }

    /** Gives the column its next value, as one that the row lacked. */
    public void omit(int index) {
        if (omittedTakeDefaults) {
            omitted[index].set(columns[index].size());
            paddingBytes += padding.bytesOf(index);
        }
        fields.get(index).type().appendDefault(columns[index]);
    }

    public void appendNull(int index) {
        if (columns[index] instanceof NullableColumn) {
            columns[index].appendZero();
        } else if (nullIsOmitted) {
            omit(index);
        } else {
            throw nullRefused(fields.get(index).type());
        }
    }

    /** Ends this many rows. The columns that they do not have are omitted. */
    public void endRows(int count) {
        for (int i = 0; i < columns.length; i++) {
            while (columns[i].size() < size + count) {
                omit(i);
            }
        }
        size += count;
    }

    /** Checks the row that was ended last. */
    void checkArraySizes() {
        nestedArrays.checkRow(columns, omitted, size - 1);
    }

    void discardRow() {
        for (int i = 0; i < columns.length; i++) {
            discard(i);
        }
    }

    public void discard(int index) {
        columns[index].truncate(size);
        paddingBytes -= omitted[index].get(size) ? padding.bytesOf(index) : 0;
        omitted[index].clear(size);
    }

    /** Forgets the rows from this one on. */
    public void truncate(int rows) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].truncate(rows);
            omitted[i].clear(rows, size + 1);
        }
        size = rows;
        paddingBytes = padding.bytesOf(List.of(omitted));
    }

    public void append(InputBlock more) {
        int count = more.block().rows();
        for (int i = 0; i < columns.length; i++) {
            columns[i].appendRange(more.block().column(i), 0, count);
            BitSet own = omitted[i];
            more.omitted().get(i).stream().forEach(row -> own.set(size + row));
        }
        size += count;
    }

    public InputBlock toBlock() {
        return new InputBlock(new Block(fields, List.of(columns), size), List.of(omitted));
    }
}
