package io.shardgate.dictionary;

import static java.util.Objects.requireNonNull;

import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import org.jspecify.annotations.Nullable;

/** A column of numbers or strings as its distinct values, in order of appearance, and each row's position among them. */
public record ColumnDictionary(Column entries, LongColumn codes) {
    public static ColumnDictionary of(Column column) {
        return requireNonNull(of(column, column.size()));
    }

    /** The dictionary, or null as soon as it would need more entries. */
    public static @Nullable ColumnDictionary of(Column column, int maxEntries) {
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(column, column.size(), maxEntries);
        return builder.add(column, 0, column.size()) ? builder.build() : null;
    }

    /** That of the rows {@code rows[from]} to {@code rows[to - 1]}. Their entries keep their order, and the others go. */
    public ColumnDictionary gather(int[] rows, int from, int to) {
        long[] gathered = codes.gather(rows, from, to).values();
        int[] newCodes = new int[entries.size()];
        for (long code : gathered) {
            newCodes[(int) code] = 1;
        }
        // No branch on whether an entry is used, which could not be predicted.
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

    /** Each row's value. */
    public Column decode() {
        int[] positions = new int[codes.size()];
        for (int row = 0; row < positions.length; row++) {
            positions[row] = (int) codes.get(row);
        }
        return entries.gather(positions, 0, positions.length);
    }
}
