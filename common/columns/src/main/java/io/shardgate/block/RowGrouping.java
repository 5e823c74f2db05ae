package io.shardgate.block;

import java.util.function.ObjIntConsumer;

/** An assignment of each row to a numbered group, such as a shard or a partition. ClickHouse calls it a selector. */
public final class RowGrouping {
    private final int[] groupOfRow;
    private final int count;

    /** Copies the rows {@code order[from]} to {@code order[to - 1]}. */
    @FunctionalInterface
    public interface Gatherer<T> {
        T gather(int[] order, int from, int to);
    }

    public RowGrouping(int[] groupOfRow, int count) {
        this.groupOfRow = groupOfRow;
        this.count = count;
    }

    public int count() {
        return count;
    }

    public int groupOf(int row) {
        return groupOfRow[row];
    }

    /** The first row of each group. No group may be empty. */
    public int[] firstRows() {
        int[] first = new int[count];
        for (int row = groupOfRow.length - 1; row >= 0; row--) {
            first[groupOfRow[row]] = row;
        }
        return first;
    }

    /**
     * Passes each group's rows, in their original order, to the consumer. It copies one group at a time, so that only
     * one copy need be in memory.
     */
    public void split(Block block, ObjIntConsumer<Block> consumer) {
        split(block, block::gather, consumer);
    }

    /** Splits any container of rows in the same way, given a function that copies some of its rows. */
    public <T> void split(T whole, Gatherer<T> rows, ObjIntConsumer<T> consumer) {
        if (count == 1) {
            consumer.accept(whole, 0);
            return;
        }
        int[] next = new int[count + 1];
        for (int group : groupOfRow) {
            next[group + 1]++;
        }
        for (int group = 1; group < count; group++) {
            next[group] += next[group - 1];
        }
        int[] order = new int[groupOfRow.length];
        for (int row = 0; row < groupOfRow.length; row++) {
            order[next[groupOfRow[row]]++] = row;
        }
        // Each group's cursor has now reached the start of the next group.
        for (int group = 0; group < count; group++) {
            consumer.accept(rows.gather(order, group == 0 ? 0 : next[group - 1], next[group]), group);
        }
    }
}
