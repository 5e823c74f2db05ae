package io.shardgate.text;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;

/** Prints values of one type as text. Implementations are thread-safe. */
@FunctionalInterface
public interface ValuePrinter {
    void print(Column column, int row, TextBuffer into);

    /** Appends the value's text to a column of strings, as one row. */
    default void print(Column column, int row, BytesColumn into) {
        TextBuffer text = new TextBuffer(into);
        print(column, row, text);
        into.endValue(text.end());
    }
}
