package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * A column of the type {@code AggregateFunction} or {@code SimpleAggregateFunction}, whose values in the rows of a key
 * are aggregated into one.
 *
 * @param lastRowWins whether the function gives the last of its values
 */
public record AggregatedColumn(String name, Aggregator aggregator, boolean lastRowWins) {
    /** The column's aggregate function. */
    @FunctionalInterface
    public interface Aggregator {
        /** Returns one value for each run of rows. Run {@code i} is {@code [offsets[i], offsets[i + 1])}. */
        Column aggregate(Column values, int[] offsets);
    }

    /**
     * Replaces the aggregated columns of {@code firsts}, which has the first row of each run, with their aggregates.
     *
     * @param firstRows starts with the number of each run's first row in {@code sorted}
     */
    static Block aggregate(List<AggregatedColumn> aggregated, Block sorted, int[] firstRows, Block firsts) {
        int[] offsets = Arrays.copyOf(firstRows, firsts.rows() + 1);
        offsets[firsts.rows()] = sorted.rows();
        List<Column> columns = new ArrayList<>(firsts.columns());
        for (AggregatedColumn column : aggregated) {
            int position = sorted.indexOf(column.name);
            columns.set(position, column.aggregator.aggregate(sorted.column(position), offsets));
        }
        return new Block(firsts.fields(), columns, firsts.rows());
    }
}
