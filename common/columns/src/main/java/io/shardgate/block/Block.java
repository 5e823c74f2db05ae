package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/** Rows as columns, one for each field. */
public record Block(List<Field> fields, List<Column> columns, int rows) {
    private static final int FEW_ROWS = 16;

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

    /** The rows of one or more blocks with the same fields, in order. */
    public static Block concat(List<Block> blocks) {
        if (blocks.size() == 1) {
            return blocks.get(0);
        }
        List<Field> fields = blocks.get(0).fields;
        List<Column> columns = newColumns(fields);
        int rows = blocks.stream().mapToInt(Block::rows).sum();
        // Thousands of tiny blocks lie far apart in memory, so each is visited once, even if the columns must then
        // grow.
        for (int i = 0; i < columns.size() && rows / blocks.size() > FEW_ROWS; i++) {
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

    /** The same rows without the columns of some names. */
    public Block withoutColumns(Predicate<String> isLeftOut) {
        List<Field> kept = new ArrayList<>(fields);
        if (!kept.removeIf(field -> isLeftOut.test(field.name()))) {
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
