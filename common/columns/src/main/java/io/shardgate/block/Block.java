package io.shardgate.block;

import io.shardgate.column.Column;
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
        List<Field> fields = blocks.get(0).fields;
        List<Column> columns = newColumns(fields);
        int rows = blocks.stream().mapToInt(Block::rows).sum();
        // Sizing the columns first takes a pass over the blocks for each column. For thousands of tiny blocks, the
        // cache misses of those passes cost more than letting the columns grow.
        for (int i = 0; i < columns.size() && rows / blocks.size() > TINY_BLOCK_ROWS; i++) {
            int index = i;
            columns.get(i)
                    .reserveFor(
                            blocks.stream().map(block -> block.column(index)).toList());
        }
        for (Block block : blocks) {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).appendRange(block.column(i), 0, block.rows);
            }
        }
        return new Block(fields, columns, rows);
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
        if (from == 0 && to == rows) {
            return this;
        }
        List<Column> sliced = newColumns(fields);
        for (int i = 0; i < sliced.size(); i++) {
            sliced.get(i).appendRange(column(i), from, to);
        }
        return new Block(fields, sliced, to - from);
    }
}
