package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.sort.SortKeys;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The rule of AggregatingMergeTree. It makes one row of each key's rows, with the aggregates of its aggregated columns
 * and the first row's other values.
 */
public final class AggregatingRule extends CombiningRule {
    private final List<AggregatedColumn> aggregated;

    public AggregatingRule(List<AggregatedColumn> aggregated) {
        this.aggregated = List.copyOf(aggregated);
    }

    @Override
    Block combine(Block sorted, SortKeys keys) {
        int[] firstRows = IntStream.range(0, sorted.rows())
                .filter(row -> row == 0 || keys.compare(row, keys, row - 1) != 0)
                .toArray();
        return AggregatedColumn.aggregate(aggregated, sorted, firstRows, sorted.gather(firstRows, 0, firstRows.length));
    }

    @Override
    public boolean lastRowWins() {
        return aggregated.stream().anyMatch(AggregatedColumn::lastRowWins);
    }
}
