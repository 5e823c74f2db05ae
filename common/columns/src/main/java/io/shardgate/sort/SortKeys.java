package io.shardgate.sort;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import java.util.Arrays;
import java.util.List;

/**
 * The columns of a sort key for some rows. {@link #compare} gives the same order as {@link RowSorter}, which matters
 * because merges compare the rows that inserts have sorted.
 */
public final class SortKeys {
    private final Column[] columns;
    private final ValueOrder[] orders;

    public SortKeys(List<Column> columns, List<DataType> types) {
        this.columns = columns.toArray(Column[]::new);
        orders = types.stream().map(ValueOrder::of).toArray(ValueOrder[]::new);
    }

    /** Compares one of these rows with a row of {@code others}, which must have the same types. */
    public int compare(int row, SortKeys others, int otherRow) {
        for (int i = 0; i < columns.length; i++) {
            int order = compare(orders[i], columns[i], row, others.columns[i], otherRow);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static int compare(ValueOrder order, Column column, int row, Column other, int otherRow) {
        if (column instanceof NullableColumn nullable && other instanceof NullableColumn otherNullable) {
            return nullable.isNull(row) || otherNullable.isNull(otherRow)
                    ? Boolean.compare(nullable.isNull(row), otherNullable.isNull(otherRow))
                    : compare(order, nullable.values(), row, otherNullable.values(), otherRow);
        }
        if (column instanceof LongColumn numbers) {
            return Long.compareUnsigned(
                    order.unsignedKey(numbers.get(row)), order.unsignedKey(((LongColumn) other).get(otherRow)));
        }
        BytesColumn one = (BytesColumn) column;
        BytesColumn two = (BytesColumn) other;
        if (order == ValueOrder.INT128) {
            int high = Long.compare(word(one, row, 1), word(two, otherRow, 1));
            return high != 0 ? high : Long.compareUnsigned(word(one, row, 0), word(two, otherRow, 0));
        }
        return Arrays.compareUnsigned(
                one.bytes(), one.start(row), one.end(row), two.bytes(), two.start(otherRow), two.end(otherRow));
    }

    /** The low (0) or high (1) word of a 128-bit number. */
    public static long word(BytesColumn wide, int row, int half) {
        return LittleEndian.readLong(wide.bytes(), wide.start(row) + half * Long.BYTES);
    }
}
