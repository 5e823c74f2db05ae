package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * Measures a block's <em>padding</em>: the memory taken by omitted values in columns that {@code ADD COLUMN} added to
 * the table.
 *
 * <p>An insert is cut into blocks by size, and each block gets its own ID. Padding does not count towards that size, so
 * a retry after {@code ADD COLUMN} is cut into the same blocks as the first attempt and is still deduplicated.
 *
 * <p>A renamed column is read under its old name too, so each row has one value more than it had before, whichever name
 * it uses. That <em>spare</em> value does not count either.
 */
public final class AddedColumnPadding {
    public static final AddedColumnPadding NONE = new AddedColumnPadding(List.of(), Set.of(), List.of());

    /**
     * A block with more padding than this ends when its row count is next a power of two, so it has at most twice this.
     */
    public static final long MAX_BYTES = 16 << 20;

    /** For each column, the bytes of one omitted value, or 0 if the column was not added later. */
    private final long[] valueBytes;

    private final long spareBytesPerRow;

    public AddedColumnPadding(List<Field> fields, Set<String> addedColumns, List<Field> spare) {
        spareBytesPerRow =
                spare.stream().mapToLong(AddedColumnPadding::bytesWhenOmitted).sum();
        valueBytes = new long[addedColumns.isEmpty() ? 0 : fields.size()];
        for (int i = 0; i < valueBytes.length; i++) {
            if (addedColumns.contains(fields.get(i).name())) {
                valueBytes[i] = bytesWhenOmitted(fields.get(i));
            }
        }
    }

    private static long bytesWhenOmitted(Field field) {
        Column omitted = field.type().newColumn();
        field.type().appendDefault(omitted);
        return omitted.byteSize();
    }

    /** The size of the spare values of that many rows. */
    public long spareBytes(int rows) {
        return spareBytesPerRow * rows;
    }

    /** The padding of one omitted value in the given column. */
    public long bytesOf(int column) {
        return valueBytes.length == 0 ? 0 : valueBytes[column];
    }

    /**
     * The padding of a whole block.
     *
     * @param omitted for each column, the rows that gave no value for it
     */
    public long bytesOf(List<BitSet> omitted) {
        long bytes = 0;
        for (int i = 0; i < valueBytes.length; i++) {
            bytes += valueBytes[i] * omitted.get(i).cardinality();
        }
        return bytes;
    }

    /**
     * The row count at which the padding of a block that has this many rows is next compared with {@link #MAX_BYTES}.
     * Checking only at powers of two means that one more added column seldom moves the end of a block.
     */
    public int nextCheck(int rows) {
        return valueBytes.length == 0 ? Integer.MAX_VALUE : Integer.highestOneBit(2 * rows - 1);
    }
}
