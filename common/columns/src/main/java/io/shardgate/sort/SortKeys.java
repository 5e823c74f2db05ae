package io.shardgate.sort;

import io.shardgate.binary.LittleEndian;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import io.shardgate.type.DecimalType;
import java.util.Arrays;
import java.util.List;

/** The values of a sort key for some rows. They compare in the order that {@link RowSorter} sorts by. */
public record SortKeys(List<Column> columns, List<DataType> types) {
    /** Compares one of these rows with a row of other values of the same key. */
    public int compare(int row, SortKeys others, int otherRow) {
        for (int i = 0; i < columns.size(); i++) {
            int order = compare(types.get(i).baseType(), columns.get(i), row, others.columns.get(i), otherRow);
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static int compare(DataType type, Column column, int row, Column other, int otherRow) {
        if (column instanceof NullableColumn nullable && other instanceof NullableColumn otherNullable) {
            return nullable.isNull(row) || otherNullable.isNull(otherRow)
                    ? Boolean.compare(nullable.isNull(row), otherNullable.isNull(otherRow))
                    : compare(type, nullable.values(), row, otherNullable.values(), otherRow);
        }
        if (column instanceof LongColumn numbers) {
            return Long.compareUnsigned(
                    RowSorter.unsignedKey(numbers.get(row), type),
                    RowSorter.unsignedKey(((LongColumn) other).get(otherRow), type));
        }
        BytesColumn one = (BytesColumn) column;
        BytesColumn two = (BytesColumn) other;
        if (type instanceof DecimalType) {
            int high = Long.compare(word(one, row, 1), word(two, otherRow, 1));
            return high != 0 ? high : Long.compareUnsigned(word(one, row, 0), word(two, otherRow, 0));
        }
        return Arrays.compareUnsigned(
                one.bytes(), one.start(row), one.end(row), two.bytes(), two.start(otherRow), two.end(otherRow));
    }

    /** The low (0) or high (1) half of a 128-bit number. */
    public static long word(BytesColumn wide, int row, int half) {
        return LittleEndian.readLong(wide.bytes(), wide.start(row) + half * Long.BYTES);
    }
}
