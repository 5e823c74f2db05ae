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
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Builds an {@link InputBlock} row by row. A reader appends the current row's values straight to the columns and then
 * calls {@link #endRows}, which fills the other columns and marks them as omitted.
 */
public final class InputBlockBuilder {
    /** {@link #has} as a predicate. It is created once, so that no row allocates it. */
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

    /** Returns the memory that the rows take, not counting the placeholders that the padding accounts for. */
    public long byteSize() {
        long bytes = -paddingBytes - padding.spareBytes(size);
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

    /** Reserves capacity for a total of {@code times} times the current contents. */
    void reserveTimes(int times) {
        for (int i = 0; i < columns.length && times > 1; i++) {
            columns[i].reserveTimes(times - 1);
        }
    }

    public Column column(int index) {
        return columns[index];
    }

    /** Returns whether the current row already has a value in this column. */
    public boolean has(int index) {
        return columns[index].size() > size;
    }

    /**
     * Appends the type's default as a placeholder. If the settings allow, marks it as omitted, so that the column's
     * DEFAULT replaces it later.
     */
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

    /** Completes {@code count} rows. Each column in which they have no value is omitted. */
    public void endRows(int count) {
        for (int i = 0; i < columns.length; i++) {
            while (columns[i].size() < size + count) {
                omit(i);
            }
        }
        size += count;
    }

    /** Refuses the last completed row if its arrays of one Nested structure differ in length. */
    void checkArraySizes() {
        nestedArrays.checkRow(columns, omitted, size - 1);
    }

    /** Whether {@link #checkArraySizes} would pass each of the last rows. */
    public boolean arraySizesAgreeInLast(int rows) {
        try {
            for (int row = size - rows; row < size && !nestedArrays.byPrefix().isEmpty(); row++) {
                nestedArrays.checkRow(columns, omitted, row);
            }
            return true;
        } catch (ShardgateException unequal) {
            return false;
        }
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

    /** Keeps only the given number of rows, and drops the current row too. */
    public void truncate(int rows) {
        for (int i = 0; i < columns.length; i++) {
            columns[i].truncate(rows);
            omitted[i].clear(rows, size + 1);
        }
        size = rows;
        paddingBytes = padding.bytesOf(List.of(omitted));
    }

    public InputBlock toBlock() {
        return new InputBlock(new Block(fields, List.of(columns), size), List.of(omitted));
    }
}
