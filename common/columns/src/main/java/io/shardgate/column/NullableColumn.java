package io.shardgate.column;

import java.util.BitSet;
import java.util.List;

/**
 * A column of values with a bitmap of the rows that are NULL. To append a value, append it to {@link #values()}; to
 * append NULL, call {@link #appendZero()}. The value stored for a NULL row is arbitrary.
 */
public final class NullableColumn implements Column {
    private final Column values;
    private final BitSet nulls;

    public NullableColumn(Column values) {
        this(values, new BitSet());
    }

    public NullableColumn(Column values, BitSet nulls) {
        this.values = values;
        this.nulls = nulls;
    }

    public Column values() {
        return values;
    }

    public BitSet nulls() {
        return nulls;
    }

    public boolean isNull(int row) {
        return nulls.get(row);
    }

    @Override
    public int size() {
        return values.size();
    }

    @Override
    public long byteSize() {
        return values.byteSize();
    }

    @Override
    public void appendZero() {
        nulls.set(size());
        values.appendZero();
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        NullableColumn other = (NullableColumn) source;
        other.copyNulls(from, to, nulls, size());
        values.appendRange(other.values, from, to);
    }

    @Override
    public NullableColumn gather(int[] rows, int from, int to) {
        BitSet gathered = new BitSet();
        for (int i = from; i < to; i++) {
            if (nulls.get(rows[i])) {
                gathered.set(i - from);
            }
        }
        return new NullableColumn(values.gather(rows, from, to), gathered);
    }

    @Override
    public NullableColumn concat(List<ColumnRange> ranges) {
        BitSet joined = new BitSet();
        int next = 0;
        for (ColumnRange range : ranges) {
            ((NullableColumn) range.column()).copyNulls(range.from(), range.to(), joined, next);
            next += range.rows();
        }
        return new NullableColumn(
                ColumnRange.concat(
                        ranges,
                        range -> new ColumnRange(((NullableColumn) range.column()).values, range.from(), range.to())),
                joined);
    }

    @Override
    public NullableColumn dictionaryEncoded() {
        return new NullableColumn(values.dictionaryEncoded(), nulls);
    }

    @Override
    public void truncate(int size) {
        nulls.clear(size, Math.max(size, nulls.length()));
        values.truncate(size);
    }

    private void copyNulls(int from, int to, BitSet target, int at) {
        for (int row = from; row < to; row++) {
            if (nulls.get(row)) {
                target.set(at + row - from);
            }
        }
    }
}
