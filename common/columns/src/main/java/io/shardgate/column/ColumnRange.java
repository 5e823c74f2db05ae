package io.shardgate.column;

import java.util.List;
import java.util.function.UnaryOperator;

/** The rows {@code [from, to)} of a column. */
public record ColumnRange(Column column, int from, int to) {
    int rows() {
        return to - from;
    }

    static int rowsOf(List<ColumnRange> ranges) {
        int rows = 0;
        for (ColumnRange range : ranges) {
            rows = Math.addExact(rows, range.rows());
        }
        return rows;
    }

    /** Concatenates a range that is derived from each of these, such as that of a child. */
    static Column concat(List<ColumnRange> ranges, UnaryOperator<ColumnRange> derived) {
        List<ColumnRange> inner = ranges.stream().map(derived).toList();
        return inner.get(0).column.concat(inner);
    }
}
