package io.shardgate.sort;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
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
        for (int i = 0; i < orders.length; i++) {
            if (orders[i] == ValueOrder.NESTED) {
                this.columns[i] = NormalizedKeys.of(columns.get(i), types.get(i));
            }
        }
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
        if (order.isWide()) {
            return compareWide(order, one, row, two, otherRow);
        }
        return one.compare(row, two, otherRow);
    }

    private static int compareWide(ValueOrder order, BytesColumn one, int row, BytesColumn two, int otherRow) {
        int result = 0;
        for (int word = ValueOrder.words(one) - 1; word >= 0 && result == 0; word--) {
            result = Long.compareUnsigned(order.unsignedKey(one, row, word), order.unsignedKey(two, otherRow, word));
        }
        return result;
    }

    /** One word of a 128- or 256-bit number. Word 0 is the least significant. */
    public static long word(BytesColumn wide, int row, int word) {
        return LittleEndian.readLong(wide.bytes(), wide.start(row) + word * Long.BYTES);
    }
}
