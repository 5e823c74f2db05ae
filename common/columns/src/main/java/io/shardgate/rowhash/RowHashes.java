package io.shardgate.rowhash;

import io.shardgate.block.Block;
import io.shardgate.block.InputBlock;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.BytesColumn;
import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.LongColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.column.TupleColumn;
import java.util.BitSet;
import java.util.List;

/**
 * A 128-bit hash of each row's values, from which block IDs and the seeds of random defaults are derived. The hashes
 * are therefore a stored format. An omitted value adds nothing to a hash, so a retry has the same after ADD COLUMN.
 */
public final class RowHashes {
    /** Two words for each row. */
    private final long[] words;

    private RowHashes(int rows) {
        words = new long[2 * rows];
    }

    public static RowHashes of(InputBlock input) {
        Block block = input.block();
        RowHashes hashes = new RowHashes(block.rows());
        for (int i = 0; i < block.fields().size(); i++) {
            long salt = Hash128.of(block.fields().get(i).originalName()).low();
            hashes.absorb(block.column(i), input.omitted().get(i), salt);
        }
        return hashes.finish();
    }

    public static RowHashes of(List<Column> columns, int rows) {
        RowHashes hashes = new RowHashes(rows);
        for (int i = 0; i < columns.size(); i++) {
            hashes.absorb(columns.get(i), new BitSet(0), i + 1L);
        }
        return hashes.finish();
    }

    public int rows() {
        return words.length / 2;
    }

    public Hash128 ofRow(int row) {
        return new Hash128(words[2 * row], words[2 * row + 1]);
    }

    /** A digest of all rows that does not depend on their order. */
    public Hash128 unorderedDigest() {
        long high = 0;
        long low = 0;
        for (int at = 0; at < words.length; at += 2) {
            high += words[at];
            low += words[at + 1];
        }
        return new Hash128(high, low).combine(rows());
    }

    /** A digest that does not depend on how rows are grouped: the sums of several blocks add up to that of all. */
    public long sum() {
        long sum = 0;
        for (int at = 0; at < words.length; at += 2) {
            sum += words[at];
        }
        return sum;
    }

    /** A digest of the rows in their order. */
    public Hash128 orderedDigest() {
        long[] state = {0, rows()};
        for (int at = 0; at < words.length; at += 2) {
            Hash128.absorb(state, 0, words[at], words[at + 1]);
        }
        return Hash128.finished(state);
    }

    /**
     * Random seeds, two words for each row. They depend only on the token, the row's values and its rank among equal
     * rows.
     */
    public long[] seeds(Hash128 token) {
        RowGrouping equalRows = groupEqualRows();
        int[] seen = new int[equalRows.count()];
        long[] seeds = words.clone();
        for (int row = 0; row < rows(); row++) {
            Hash128.absorb(seeds, 2 * row, token.high(), token.low());
            Hash128.absorb(seeds, 2 * row, seen[equalRows.groupOf(row)]++, 0);
            Hash128.finish(seeds, 2 * row);
        }
        return seeds;
    }

    /**
     * Random seeds, two words for each row. They depend only on the source, the row's offset and its rank at that
     * offset.
     */
    public static long[] seeds(Hash128 source, LongColumn offsets) {
        long[] seeds = new long[2 * offsets.size()];
        int rank = 0;
        for (int row = 0; row < offsets.size(); row++) {
            rank = row > 0 && offsets.get(row) == offsets.get(row - 1) ? rank + 1 : 0;
            Hash128.absorb(seeds, 2 * row, source.high(), source.low());
            Hash128.absorb(seeds, 2 * row, offsets.get(row), rank);
            Hash128.finish(seeds, 2 * row);
        }
        return seeds;
    }

    /** Groups equal rows. The groups are numbered in the order of their first rows. */
    public RowGrouping groupEqualRows() {
        int[] groupOfRow = new int[rows()];
        // This is a hash table with linear probing. A slot holds the first row of a group plus one, or 0 if it is free.
        int[] slots = new int[Integer.highestOneBit(Math.max(1, rows())) * 4];
        int count = 0;
        for (int row = 0; row < rows(); row++) {
            int slot = (int) words[2 * row] & (slots.length - 1);
            while (slots[slot] != 0 && !areEqual(slots[slot] - 1, row)) {
                slot = (slot + 1) & (slots.length - 1);
            }
            if (slots[slot] == 0) {
                slots[slot] = row + 1;
                groupOfRow[row] = count++;
            } else {
                groupOfRow[row] = groupOfRow[slots[slot] - 1];
            }
        }
        return new RowGrouping(groupOfRow, count);
    }

    private boolean areEqual(int one, int other) {
        return words[2 * one] == words[2 * other] && words[2 * one + 1] == words[2 * other + 1];
    }

    private void absorb(Column column, BitSet omitted, long salt) {
        for (int from = omitted.nextClearBit(0); from < rows(); ) {
            int gap = omitted.nextSetBit(from);
            int to = gap < 0 ? rows() : gap;
            absorbRun(column, from, to, salt);
            from = omitted.nextClearBit(to);
        }
    }

    /**
     * Hashes a range of rows. Numbers and strings have their own loops, so that the layout is not tested for each row.
     */
    private void absorbRun(Column column, int from, int to, long salt) {
        if (column instanceof LongColumn numbers) {
            for (int row = from; row < to; row++) {
                Hash128.absorb(words, 2 * row, numbers.get(row), salt);
            }
        } else if (column instanceof BytesColumn strings) {
            for (int row = from; row < to; row++) {
                Hash128.absorb(words, 2 * row, strings.bytes(), strings.start(row), strings.end(row), salt);
            }
        } else {
            for (int row = from; row < to; row++) {
                absorb(2 * row, column, row, salt);
            }
        }
    }

    private void absorb(int at, Column column, int row, long salt) {
        if (column instanceof LongColumn numbers) {
            Hash128.absorb(words, at, numbers.get(row), salt);
        } else if (column instanceof BytesColumn strings) {
            Hash128.absorb(words, at, strings.bytes(), strings.start(row), strings.end(row), salt);
        } else if (column instanceof NullableColumn nullable) {
            if (nullable.isNull(row)) {
                Hash128.absorb(words, at, 0, ~salt);
            } else {
                absorb(at, nullable.values(), row, salt);
            }
        } else if (column instanceof TupleColumn tuples) {
            for (int child = 0; child < tuples.children().size(); child++) {
                absorb(at, tuples.child(child), row, salt);
            }
        } else {
            ListColumn lists = (ListColumn) column;
            Hash128.absorb(words, at, lists.end(row) - lists.start(row), salt);
            for (int element = lists.start(row); element < lists.end(row); element++) {
                for (int child = 0; child < lists.children().size(); child++) {
                    absorb(at, lists.child(child), element, salt);
                }
            }
        }
    }

    private RowHashes finish() {
        for (int at = 0; at < words.length; at += 2) {
            Hash128.finish(words, at);
        }
        return this;
    }
}
