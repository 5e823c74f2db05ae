package io.shardgate.block;

import io.shardgate.column.Column;
import io.shardgate.column.ListColumn;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.type.ArrayType;
import io.shardgate.type.Field;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * Groups the Array columns whose names agree up to the first dot, such as {@code tags.key} and {@code tags.value}.
 * ClickHouse treats such a group as one {@code Nested} structure, so in each row its arrays must have the same size.
 */
public final class NestedArrayGroups {
    private final List<Field> fields;
    private final Map<String, int[]> byPrefix = new LinkedHashMap<>(0);
    private final int[][] groups;

    public NestedArrayGroups(List<Field> fields) {
        this.fields = fields;
        for (int i = 0; i < fields.size(); i++) {
            String prefix = prefixOf(fields.get(i));
            if (!prefix.isEmpty()) {
                int[] before = byPrefix.getOrDefault(prefix, new int[0]);
                int[] group = Arrays.copyOf(before, before.length + 1);
                group[before.length] = i;
                byPrefix.put(prefix, group);
            }
        }
        byPrefix.values().removeIf(group -> group.length < 2);
        groups = byPrefix.values().toArray(new int[0][]);
    }

    /** Whether the two fields are arrays of the same group. */
    public static boolean areSiblings(Field one, Field other) {
        return !prefixOf(one).isEmpty() && prefixOf(one).equals(prefixOf(other));
    }

    /**
     * Fills each omitted row of an array column with as many default elements as its longest sibling has in that row.
     *
     * @param reserveMemory is called with the size of the result in bytes, before the result is allocated
     */
    public static Column pad(
            Field field, Column own, BitSet omitted, List<Column> siblings, LongConsumer reserveMemory) {
        ArrayType type = (ArrayType) field.type();
        int[] offsets = new int[omitted.cardinality() + 1];
        int next = 0;
        for (int row = omitted.nextSetBit(0); row >= 0; row = omitted.nextSetBit(row + 1), next++) {
            int longest = 0;
            for (int i = 0; i < siblings.size(); i++) {
                longest = Math.max(longest, sizeOf(siblings.get(i), row));
            }
            offsets[next + 1] = offsets[next] + longest;
        }
        Column element = type.element().newColumn();
        type.element().appendDefault(element);
        reserveMemory.accept(own.byteSize() + element.byteSize() * offsets[next]);
        Column elements = element.gather(new int[offsets[next]], 0, offsets[next]);
        int[] given = ColumnInterleaver.complement(omitted, own.size());
        return ColumnInterleaver.interleave(
                type, omitted, new ListColumn(List.of(elements), offsets), own.gather(given, 0, given.length));
    }

    public static int sizeOf(Column arrays, int row) {
        return ((ListColumn) arrays).end(row) - ((ListColumn) arrays).start(row);
    }

    /** Maps each prefix that several arrays share to the positions of those arrays. */
    public Map<String, int[]> byPrefix() {
        return byPrefix;
    }

    /**
     * Refuses a row whose arrays differ in size. Arrays that the row omitted are ignored, because they are filled
     * later.
     */
    public void checkRow(Column[] columns, BitSet[] omitted, int row) {
        for (int[] group : groups) {
            int first = -1;
            for (int position : group) {
                if (omitted[position].get(row)) {
                    continue;
                }
                if (first < 0) {
                    first = position;
                } else if (sizeOf(columns[position], row) != sizeOf(columns[first], row)) {
                    throw mismatch(Arrays.asList(columns), first, position, row);
                }
            }
        }
    }

    /** Refuses a block if the arrays of any row differ in size. The block must have exactly this object's fields. */
    public void check(Block block) {
        for (int[] group : groups) {
            int[] first = ((ListColumn) block.column(group[0])).offsets();
            for (int position : group) {
                int[] offsets = ((ListColumn) block.column(position)).offsets();
                int row = Arrays.mismatch(first, 1, block.rows() + 1, offsets, 1, block.rows() + 1);
                if (row >= 0) {
                    ShardgateException failure = mismatch(block.columns(), group[0], position, row);
                    throw failure.withMessage("Row " + (row + 1) + " of a block: " + failure.message());
                }
            }
        }
    }

    private ShardgateException mismatch(List<Column> columns, int one, int other, int row) {
        return ErrorCode.SIZES_OF_ARRAYS_DONT_MATCH
                .exception(
                        "The array " + fields.get(one).name() + " has size " + sizeOf(columns.get(one), row) + ", and "
                                + fields.get(other).name() + " has size " + sizeOf(columns.get(other), row)
                                + ". Arrays whose names agree up to the first dot must be of one size. Leave one out to have it filled")
                .withDetail("column", fields.get(other).name());
    }

    private static String prefixOf(Field field) {
        int dot = field.type() instanceof ArrayType ? field.name().indexOf('.') : -1;
        return dot < 0 || dot == field.name().length() - 1 ? "" : field.name().substring(0, dot);
    }
}
