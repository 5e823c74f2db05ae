package io.shardgate.column;

import java.util.List;

/**
 * One column's values in primitive arrays. A column knows its layout but not its data type. Its creator appends to it,
 * and once it is in a {@code Block} it is only read.
 */
public sealed interface Column permits LongColumn, BytesColumn, NullableColumn, ListColumn, TupleColumn {
    int size();

    /**
     * The bytes that the values take without a dictionary. Inserts are cut into blocks by this figure, so block IDs depend on it, and the
     * way in which it is computed must never change.
     */
    long byteSize();

    /** The columns that hold the contents of arrays, maps or tuples. Other columns have none. */
    default List<Column> children() {
        return List.of();
    }

    /** Reserves room for the present rows this many times more. It is only a hint. */
    default void reserveTimes(int times) {}

    /** Appends the layout's zero value: 0, an empty or all-zero string, an empty list, or NULL. */
    void appendZero();

    /** Appends the rows {@code [from, to)} of a column of the same layout. */
    void appendRange(Column source, int from, int to);

    /** A new column of the rows {@code rows[from]} to {@code rows[to - 1]}. */
    Column gather(int[] rows, int from, int to);

    /** A new column of the rows of one or more ranges, whose columns have this one's layout. */
    Column concat(List<ColumnRange> ranges);

    /** The same values, with those strings dictionary-encoded that repeat enough. */
    Column dictionaryEncoded();

    /** Drops the rows from {@code size} on, and any value that was begun but not ended. */
    void truncate(int size);
}
