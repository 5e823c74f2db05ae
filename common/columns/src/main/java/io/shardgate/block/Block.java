package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.column.ColumnDictionary;
import io.shardgate.column.ColumnRange;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * A set of rows held as columns, like ClickHouse's {@code Block}. It has one column for each field, and every column
 * has {@code rows} values. The columns must not change once they are in a block.
 */
public record Block(List<Field> fields, List<Column> columns, int rows) {
    private static final int TINY_BLOCK_ROWS = 16;

    public Block {
        fields = List.copyOf(fields);
        columns = List.copyOf(columns);
        if (fields.size() != columns.size()) {
            throw new IllegalArgumentException(fields.size() + " fields, but " + columns.size() + " columns");
        }
        for (Column column : columns) {
            if (column.size() != rows) {
                throw new IllegalArgumentException("A column has " + column.size() + " rows, not " + rows);
            }
        }
    }

    public static Block empty(List<Field> fields) {
        return new Block(fields, newColumns(fields), 0);
    }

    public static List<Column> newColumns(List<Field> fields) {
        Column[] columns = new Column[fields.size()];
        Arrays.setAll(columns, i -> fields.get(i).type().newColumn());
        return List.of(columns);
    }

    /** Concatenates one or more blocks that have the same fields. */
    public static Block concat(List<Block> blocks) {
        if (blocks.size() == 1) {
            return blocks.get(0);
        }
        return concatRanges(blocks.stream()
                .map(block -> new BlockRange(block, 0, block.rows))
                .toList());
    }

    /** Concatenates one or more ranges of blocks that have the same fields. */
    public static Block concatRanges(List<BlockRange> ranges) {
        List<Field> fields = ranges.get(0).block().fields;
        int rows = ranges.stream().mapToInt(BlockRange::rows).sum();
        // For thousands of tiny blocks, a pass over all of them for each column would keep missing the cache.
        if (rows / ranges.size() <= TINY_BLOCK_ROWS) {
            List<Column> columns = newColumns(fields);
            for (BlockRange range : ranges) {
                for (int i = 0; i < columns.size(); i++) {
                    columns.get(i).appendRange(range.block().column(i), range.from(), range.to());
                }
            }
            return new Block(fields, columns, rows);
        }
        Column[] columns = new Column[fields.size()];
        Arrays.setAll(columns, i -> concatColumn(ranges, i));
        return new Block(fields, List.of(columns), rows);
    }

    private static Column concatColumn(List<BlockRange> ranges, int index) {
        return ranges.get(0)
                .block()
                .column(index)
                .concat(ranges.stream()
                        .map(range -> new ColumnRange(range.block().column(index), range.from(), range.to()))
                        .toList());
    }

    public Column column(int index) {
        return columns.get(index);
    }

    public Column column(String name) {
        int index = indexOf(name);
        if (index < 0) {
            throw new IllegalArgumentException("No column " + name + " among " + fields);
        }
        return columns.get(index);
    }

    /** The position of the named column, or -1. */
    public int indexOf(String name) {
        for (int i = 0; i < fields.size(); i++) {
            if (fields.get(i).name().equals(name)) {
                return i;
            }
        }
        return -1;
    }

    /** The same rows without the columns whose names match the predicate. */
    public Block withoutColumns(Predicate<String> isExcluded) {
        List<Field> kept = new ArrayList<>(fields);
        if (!kept.removeIf(field -> isExcluded.test(field.name()))) {
            return this;
        }
        return new Block(kept, kept.stream().map(field -> column(field.name())).toList(), rows);
    }

    public long byteSize() {
        long bytes = 0;
        for (Column column : columns) {
            bytes += column.byteSize();
        }
        return bytes;
    }

    /** A new block of the rows {@code order[from]} to {@code order[to - 1]}. */
    public Block gather(int[] order, int from, int to) {
        List<Column> gathered = new ArrayList<>(columns.size());
        for (Column column : columns) {
            gathered.add(column.gather(order, from, to));
        }
        return new Block(fields, gathered, to - from);
    }

    /** The rows {@code [from, to)}. */
    public Block slice(int from, int to) {
        return from == 0 && to == rows ? this : concatRanges(List.of(new BlockRange(this, from, to)));
    }

    /** The same rows, with those strings dictionary-encoded that repeat enough. */
    public Block dictionaryEncoded() {
        return rows < ColumnDictionary.MIN_ROWS
                ? this
                : new Block(
                        fields, columns.stream().map(Column::dictionaryEncoded).toList(), rows);
    }
}
