package io.shardgate.parquet;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.column.NullableColumn;
import io.shardgate.type.DataType;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;

/**
 * A column of a Parquet file, which is a leaf of its schema tree: a scalar field, or the elements, keys or values at
 * the bottom of arrays, maps and tuples.
 *
 * @param positions the field's position in the block, then the child's position at each level of nesting
 * @param maxRepetition how many arrays and maps enclose the leaf. A tuple is never NULL or empty, so it adds no level.
 */
record LeafColumn(List<String> path, List<Integer> positions, int maxRepetition, DataType type, ParquetType stored) {

    /**
     * A leaf's non-NULL values, with the repetition and definition levels that place NULLs and empty lists among them.
     */
    record Shredded(Column values, IntArrayList repetitions, IntArrayList definitions) {
        int slots() {
            return Math.max(values.size(), definitions.size());
        }
    }

    int maxDefinition() {
        return maxRepetition() + (type.isNullable() ? 1 : 0);
    }

    /**
     * Extracts this leaf's values from a column and computes their levels, which Parquet calls shredding.
     *
     * @param field the top-level column that holds this leaf
     */
    Shredded shred(Column field) {
        List<Column> nesting = new ArrayList<>();
        Column column = field;
        for (int position : positions.subList(1, positions.size())) {
            if (column instanceof ListColumn) {
                nesting.add(column);
            }
            column = column.children().get(position);
        }
        nesting.add(column);
        IntArrayList repetitions = new IntArrayList();
        IntArrayList definitions = new IntArrayList();
        if (maxDefinition() > 0) {
            for (int row = 0; row < field.size(); row++) {
                addLevels(nesting, row, 0, 0, repetitions, definitions);
            }
        }
        return new Shredded(stored.toStored().apply(withoutNulls(column)), repetitions, definitions);
    }

    /** @param nesting the lists that enclose the leaf, from the outermost on, and then the leaf's own column */
    private void addLevels(
            List<Column> nesting,
            int row,
            int depth,
            int repetition,
            IntArrayList repetitions,
            IntArrayList definitions) {
        Column column = nesting.get(depth);
        if (column instanceof ListColumn lists && lists.start(row) < lists.end(row)) {
            for (int element = lists.start(row); element < lists.end(row); element++) {
                int level = element == lists.start(row) ? repetition : depth + 1;
                addLevels(nesting, element, depth + 1, level, repetitions, definitions);
            }
            return;
        }
        if (maxRepetition > 0) {
            repetitions.add(repetition);
        }
        definitions.add(column instanceof NullableColumn nullable && !nullable.isNull(row) ? depth + 1 : depth);
    }

    private static Column withoutNulls(Column column) {
        if (!(column instanceof NullableColumn nullable)) {
            return column;
        }
        if (nullable.nulls().isEmpty()) {
            return nullable.values();
        }
        int[] present = new int[column.size()];
        int count = 0;
        for (int row = 0; row < present.length; row++) {
            if (!nullable.isNull(row)) {
                present[count++] = row;
            }
        }
        return nullable.values().gather(present, 0, count);
    }
}
