package io.shardgate.column;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The dictionary encoding of a column of numbers or strings. Neither part changes, so columns can share them.
 *
 * @param entries distinct values, in any order
 * @param codes for each row, the index of its value in {@code entries}
 */
@SuppressWarnings("ArrayRecordComponent")
public record ColumnDictionary(Column entries, int[] codes) {
    /** Fewer strings than this fit in the processor's cache, and gain nothing from a dictionary. */
    public static final int MIN_ROWS = 1024;

    /** Encodes a column. Some row uses each entry of the result. */
    public static ColumnDictionary of(Column column) {
        return requireNonNull(of(column, column.size()));
    }

    /** Encodes a column, or returns null as soon as it proves to have more than {@code maxEntries} distinct values. */
    public static @Nullable ColumnDictionary of(Column column, int maxEntries) {
        ColumnDictionary known = column instanceof BytesColumn strings ? strings.dictionary() : null;
        if (known != null) {
            return known.withoutUnusedEntries(maxEntries);
        }
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(column, column.size(), maxEntries);
        return builder.add(column, 0, column.size()) ? builder.build() : null;
    }

    /**
     * Encodes strings if at most half of them are distinct, and otherwise gives up early. If n strings are drawn from
     * that many, about n² / rows of them repeat an earlier one, as birthdays do. A quarter of that is enough to go on.
     */
    static @Nullable ColumnDictionary ifWorthwhile(BytesColumn strings) {
        int rows = strings.size();
        if (rows < MIN_ROWS) {
            return null;
        }
        ColumnDictionaryBuilder builder = new ColumnDictionaryBuilder(strings, rows, rows / 2);
        for (int from = 0; from < rows; from += MIN_ROWS) {
            int to = Math.min(rows, from + MIN_ROWS);
            if (!builder.add(strings, from, to) || to - builder.entries() < (long) to * to / rows / 4) {
                return null;
            }
        }
        return builder.build();
    }

    /** Encodes ranges of strings under one dictionary. A range that is encoded has only its distinct values hashed. */
    static ColumnDictionary of(List<ColumnRange> ranges) {
        int rows = ColumnRange.rowsOf(ranges);
        ColumnDictionaryBuilder builder =
                new ColumnDictionaryBuilder(ranges.get(0).column(), rows, rows);
        builder.reserveBytes(Math.toIntExact(
                ranges.stream().mapToLong(ColumnDictionary::expectedEntryBytes).sum()));
        ranges.forEach(range -> builder.add(range.column(), range.from(), range.to()));
        return builder.build();
    }

    /** A range of rows has more than its share of a dictionary's entries. This allows for twice that. */
    private static long expectedEntryBytes(ColumnRange range) {
        ColumnDictionary known = ((BytesColumn) range.column()).dictionary();
        return known == null || range.rows() == 0
                ? 0
                : known.entries.byteSize() * Math.min(known.codes.length, 2L * range.rows()) / known.codes.length;
    }

    /**
     * Gives the rows {@code [from, to)} new codes, in order of first appearance, and writes those into {@code target}
     * from {@code at} on.
     *
     * @param used receives the old code for each new one. It needs room for one more than there can be
     * @return how many entries those rows use
     */
    int renumber(int from, int to, int[] target, int at, int[] used) {
        int[] newCodesPlusOne = new int[entries.size()];
        int count = 0;
        // This loop has no branch on whether a value is new, because the processor could not predict it.
        for (int row = from; row < to; row++) {
            int code = codes[row];
            int isNew = (newCodesPlusOne[code] - 1) >>> 31;
            used[count] = code;
            count += isNew;
            newCodesPlusOne[code] |= count & -isNew;
            target[at + row - from] = newCodesPlusOne[code] - 1;
        }
        return count;
    }

    private @Nullable ColumnDictionary withoutUnusedEntries(int maxEntries) {
        int[] renumbered = new int[codes.length];
        int[] used = new int[Math.min(codes.length, entries.size()) + 1];
        int count = renumber(0, codes.length, renumbered, 0, used);
        if (count > maxEntries) {
            return null;
        }
        return count == entries.size() ? this : new ColumnDictionary(entries.gather(used, 0, count), renumbered);
    }
}
