package io.shardgate.column;

import java.util.List;
import java.util.stream.IntStream;

/** A column of tuples, with one child for each element. To append a row, append one value to every child. */
public final class TupleColumn implements Column {
    private final List<Column> children;

    /** Wraps the children without copying them. There must be at least one, and all must have the same size. */
    public TupleColumn(List<Column> children) {
        this.children = List.copyOf(children);
    }

    @Override
    public List<Column> children() {
        return children;
    }

    public Column child(int index) {
        return children.get(index);
    }

    @Override
    public int size() {
        return child(children.size() - 1).size();
    }

    @Override
    public long byteSize() {
        long bytes = 0;
        for (int i = 0; i < children.size(); i++) {
            bytes += child(i).byteSize();
        }
        return bytes;
    }

    @Override
    public void appendZero() {
        for (int i = 0; i < children.size(); i++) {
            child(i).appendZero();
        }
    }

    @Override
    public void appendRange(Column source, int from, int to) {
        for (int i = 0; i < children.size(); i++) {
            child(i).appendRange(((TupleColumn) source).child(i), from, to);
        }
    }

    @Override
    public TupleColumn gather(int[] rows, int from, int to) {
        return new TupleColumn(
                children.stream().map(child -> child.gather(rows, from, to)).toList());
    }

    @Override
    public TupleColumn concat(List<ColumnRange> ranges) {
        return new TupleColumn(IntStream.range(0, children.size())
                .mapToObj(i -> ColumnRange.concat(
                        ranges,
                        range -> new ColumnRange(range.column().children().get(i), range.from(), range.to())))
                .toList());
    }

    @Override
    public TupleColumn dictionaryEncoded() {
        return new TupleColumn(children.stream().map(Column::dictionaryEncoded).toList());
    }

    @Override
    public void truncate(int size) {
        for (int i = 0; i < children.size(); i++) {
            child(i).truncate(size);
        }
    }
}
