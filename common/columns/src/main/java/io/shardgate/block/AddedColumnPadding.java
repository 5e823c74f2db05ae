package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.type.Field;
import java.util.BitSet;
import java.util.List;
import java.util.Set;

/**
 * The memory that a block spends on values which its producer omitted, in columns that were added to the table. It does
 * not count towards the block's size, so that a retry after ADD COLUMN is cut into the same blocks as its first try.
 */
public final class AddedColumnPadding {
    public static final AddedColumnPadding NONE = new AddedColumnPadding(List.of(), Set.of());

    /** A block with more padding than this closes at the next power of two rows, so it has twice as much at most. */
    public static final long MAX_BYTES = 16 << 20;

    /** For each column, what an omitted value takes, or 0 if that counts as size. */
    private final long[] valueBytes;

    public AddedColumnPadding(List<Field> fields, Set<String> addedColumns) {
        valueBytes = new long[addedColumns.isEmpty() ? 0 : fields.size()];
        for (int i = 0; i < valueBytes.length; i++) {
            if (addedColumns.contains(fields.get(i).name())) {
                Column omitted = fields.get(i).type().newColumn();
                fields.get(i).type().appendDefault(omitted);
                valueBytes[i] = omitted.byteSize();
            }
        }
    }

    /** That of one omitted value. */
    public long bytesOf(int column) {
        return valueBytes.length == 0 ? 0 : valueBytes[column];
    }

    /** @param omitted for each column, the rows that gave no value for it */
    public long bytesOf(List<BitSet> omitted) {
        long bytes = 0;
        for (int i = 0; i < valueBytes.length; i++) {
            bytes += valueBytes[i] * omitted.get(i).cardinality();
        }
        return bytes;
    }

    /**
     * The row count at which a block of this many rows is next held against {@link #MAX_BYTES}. With powers of two, one
     * more column seldom changes the outcome.
     */
    public int nextCheck(int rows) {
        return valueBytes.length == 0 ? Integer.MAX_VALUE : Integer.highestOneBit(2 * rows - 1);
    }
}
