package io.shardgate.column;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A column of arrays or maps. An array column has one child, the elements, and a map column two, the keys and the
 * values. Row {@code i} owns the children's rows from {@code start(i)} up to {@code end(i)}. To append a row, append to
 * the children and then call {@link #endRow()}.
 */
public final class ListColumn implements Column {
    private final List<Column> children;
    private int[] offsets;
    private int size;

    public ListColumn(List<Column> emptyChildren) {
        this(emptyChildren, new int[1]);
    }

    /** Wraps the children and the offsets without copying them. The first offset must be 0. */
    public ListColumn(List<Column> children, int[] offsets) {
        this.children = List.copyOf(children);
        this.offsets = offsets;
        size = offsets.length - 1;
    }

    @Override
    public List<Column> children() {
        return children;
    }

    public Column child(int index) {
        return children.get(index);
    }

    /** The backing array of offsets. Only its first {@code size() + 1} entries are valid. */
    public int[] offsets() {
        return offsets;
    }

    public int start(int row) {
        return offsets[row];
    }

    public int end(int row) {
        return offsets[row + 1];
    }

    /** Ends a row, which owns everything that was appended to the children since the previous row ended. */
    public void endRow() {
        appendEnd(child(0).size());
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public long byteSize() {
        long bytes = (long) Integer.BYTES * size;
        for (int i = 0; i < children.size(); i++) {
            bytes += child(i).byteSize();
        }
        return bytes;
    }

    @Override
    public void appendZero() {
        endRow();
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        ListColumn other = (ListColumn) source;
        int shift = offsets[size] - other.offsets[from];
        for (int i = 0; i < children.size(); i++) {
            child(i).appendRange(other.child(i), other.offsets[from], other.offsets[to]);
        }
        for (int row = from; row < to; row++) {
            appendEnd(other.end(row) + shift);
        }
    }

    @Override
    public ListColumn gather(int[] rows, int from, int to) {
        int[] gatheredOffsets = new int[to - from + 1];
        for (int i = from; i < to; i++) {
            gatheredOffsets[i - from + 1] = gatheredOffsets[i - from] + end(rows[i]) - start(rows[i]);
        }
        int[] elements = new int[gatheredOffsets[to - from]];
        int next = 0;
        for (int i = from; i < to; i++) {
            for (int element = start(rows[i]); element < end(rows[i]); element++) {
                elements[next++] = element;
            }
        }
        return new ListColumn(
                children.stream()
                        .map(child -> child.gather(elements, 0, elements.length))
                        .toList(),
                gatheredOffsets);
    }

    @Override
    public ListColumn concat(List<ColumnRange> ranges) {
        int[] joined = new int[ColumnRange.rowsOf(ranges) + 1];
        int next = 0;
        for (ColumnRange range : ranges) {
            ListColumn lists = (ListColumn) range.column();
            int shift = joined[next] - lists.start(range.from());
            for (int row = range.from(); row < range.to(); row++) {
                joined[++next] = lists.end(row) + shift;
            }
        }
        return new ListColumn(
                IntStream.range(0, children.size())
                        .mapToObj(i -> ColumnRange.concat(ranges, range -> elementsOf(range, i)))
                        .toList(),
                joined);
    }

    @Override
    public ListColumn dictionaryEncoded() {
        return new ListColumn(
                children.stream().map(Column::dictionaryEncoded).toList(), Arrays.copyOf(offsets, size + 1));
    }

    @Override
    public void truncate(int size) {
        this.size = size;
        for (int i = 0; i < children.size(); i++) {
            child(i).truncate(offsets[size]);
        }
    }

    private static ColumnRange elementsOf(ColumnRange range, int child) {
        ListColumn lists = (ListColumn) range.column();
        return new ColumnRange(lists.child(child), lists.start(range.from()), lists.start(range.to()));
    }

    private void appendEnd(int end) {
        if (size + 1 == offsets.length) {
            offsets = Arrays.copyOf(offsets, ArrayGrowth.grown(offsets.length, size + 2));
        }
        offsets[++size] = end;
    }
}
