package io.shardgate.function.eval;

import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import io.shardgate.function.kernel.ExpressionLimits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a selection's rows, where many rows may share one value. A constant has this form, and so has a value
 * that a lambda takes from outside. A function that reads only a little of a large value, as {@code a[i]} does, is then
 * spared a copy of it for each row.
 *
 * @param indexes the index in {@code values} for each row, or null if each row has its own value
 */
@SuppressWarnings("ArrayRecordComponent")
public record SharedColumn(Column values, int @Nullable [] indexes) {
    public int indexOf(int row) {
        return indexes == null ? row : indexes[row];
    }

    /** Copies the values, so that each row has its own. The size is checked before anything is copied. */
    public Column expand() {
        if (indexes == null) {
            return values;
        }
        long bytes = 0;
        for (int index : indexes) {
            bytes += byteSize(values, index, index + 1);
        }
        ExpressionLimits.checkSize(bytes);
        return values.gather(indexes, 0, indexes.length);
    }

    private static long byteSize(Column column, int from, int to) {
        if (column instanceof BytesColumn strings) {
            return strings.start(to) - strings.start(from) + (long) Integer.BYTES * (to - from);
        } else if (column instanceof NullableColumn nullable) {
            return byteSize(nullable.values(), from, to);
        } else if (column instanceof TupleColumn tuples) {
            return byteSize(tuples.children(), from, to);
        } else if (column instanceof ListColumn lists) {
            return byteSize(lists.children(), lists.start(from), lists.start(to)) + (long) Integer.BYTES * (to - from);
        }
        return (long) Long.BYTES * (to - from);
    }

    private static long byteSize(List<Column> columns, int from, int to) {
        long bytes = 0;
        for (int i = 0; i < columns.size(); i++) {
            bytes += byteSize(columns.get(i), from, to);
        }
        return bytes;
    }
}
