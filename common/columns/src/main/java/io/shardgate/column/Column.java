package io.shardgate.column;

import java.util.List;

/**
 * One column's values in primitive arrays. It knows their layout but not their type. Whoever creates a column appends
 * to it; once it is in a {@code Block} it is only read.
 */
public sealed interface Column permits LongColumn, BytesColumn, NullableColumn, ListColumn {
    int size();

    /** The memory that the values take. Blocks close by it, so block IDs depend on it: it must never change. */
    long byteSize();

    /** Makes room for the rows of columns of the same layout, where growing step by step would cost much. */
    default void reserveFor(List<Column> sources) {}

    /** Appends zero, empty or NULL. */
    void appendZero();

    /** Appends the rows {@code [from, to)} of a column of the same layout. */
    void appendRange(Column source, int from, int to);

    /** A new column of the rows {@code rows[from]} to {@code rows[to - 1]}. */
    Column gather(int[] rows, int from, int to);

    /** Forgets the rows from {@code size} on, and any value that was begun and not ended. */
    void truncate(int size);
}
