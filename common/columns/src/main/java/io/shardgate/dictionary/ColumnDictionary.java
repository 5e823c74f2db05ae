package io.shardgate.dictionary;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import org.jspecify.annotations.Nullable;

/**
 * A dictionary-encoded column of numbers or strings.
 *
 * @param entries the distinct values, in order of first appearance
 * @param codes for each row, the index of its value in {@code entries}
 */
public record ColumnDictionary(Column entries, LongColumn codes) {
    public static ColumnDictionary of(Column column) {
        return requireNonNull(of(column, column.size()));
    }

    /** Encodes a column, or returns null as soon as it proves to have more than {@code maxEntries} distinct values. */
    public static @Nullable ColumnDictionary of(Column column, int maxEntries) {
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(column, column.size(), maxEntries);
        return builder.add(column, 0, column.size()) ? builder.build() : null;
    }

    /**
     * The dictionary of the rows {@code rows[from]} to {@code rows[to - 1]}. Unused entries are dropped, and the others
     * keep their order.
     */
    public ColumnDictionary gather(int[] rows, int from, int to) {
        long[] gathered = codes.gather(rows, from, to).values();
        int[] newCodes = new int[entries.size()];
        for (long code : gathered) {
            newCodes[(int) code] = 1;
        }
        // This loop avoids a branch on whether an entry is used, which the processor could not predict.
        int[] used = new int[entries.size()];
        int count = 0;
        for (int code = 0; code < newCodes.length; code++) {
            int isUsed = newCodes[code];
            used[count] = code;
            newCodes[code] = count;
            count += isUsed;
        }
        for (int row = 0; row < gathered.length; row++) {
            gathered[row] = newCodes[(int) gathered[row]];
        }
        return new ColumnDictionary(entries.gather(used, 0, count), new LongColumn(gathered));
    }

    /** Expands the dictionary into a plain column with each row's value. */
    public Column decode() {
        int[] positions = new int[codes.size()];
        for (int row = 0; row < positions.length; row++) {
            positions[row] = (int) codes.get(row);
        }
        return entries.gather(positions, 0, positions.length);
    }
}
