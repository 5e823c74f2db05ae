package io.shardgate.collapse;

import io.shardgate.block.Block;
import io.shardgate.block.NestedArrayGroups;
import io.shardgate.collapse.CollapseRoles.Role;
import io.shardgate.column.Column;
import io.shardgate.error.ErrorCode;
import io.shardgate.sort.SortKeys;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * The rule of SummingMergeTree. It adds up the numbers in the rows of each key, and keeps the first row's other values.
 * If a sum would overflow its type, the rows stay separate, so that {@code sum()} over them is still right.
 * Aggregated columns are aggregated, as in AggregatingMergeTree.
 */
public final class SummingRule extends CombiningRule {
    private final List<Integer> summed = new ArrayList<>();
    private final List<SummedMap> maps = new ArrayList<>();
    private final List<AggregatedColumn> aggregated;

    /**
     * @param named the columns to sum or aggregate. If it is empty, those are all the numbers and aggregated columns
     *     outside the keys. Maps always are summed.
     */
    public SummingRule(
            List<Field> fields, List<String> named, Set<String> keyColumns, List<AggregatedColumn> aggregated) {
        this.aggregated = aggregated.stream()
                .filter(column -> !keyColumns.contains(column.name()))
                .filter(column -> named.isEmpty() || named.contains(column.name()))
                .toList();
        for (int i = 0; i < fields.size(); i++) {
            Field field = fields.get(i);
            if (aggregated.stream().anyMatch(column -> column.name().equals(field.name()))) {
                continue;
            }
            boolean canSum = CollapseRoles.allows(field.type(), Role.SUM) && !keyColumns.contains(field.name());
            if (!canSum && named.contains(field.name())) {
                throw ErrorCode.BAD_ARGUMENTS.exception(
                        "Column " + field.name() + " cannot be summed: it must be a number outside the table's keys");
            }
            if (canSum && (named.isEmpty() || named.contains(field.name()))) {
                summed.add(i);
            }
        }
        new NestedArrayGroups(fields)
                .byPrefix()
                .forEach((prefix, group) ->
                        SummedMap.of(prefix, group, fields, keyColumns).ifPresent(maps::add));
    }

    /** @param summed the positions of the columns to sum */
    SummingRule(List<Integer> summed) {
        this.summed.addAll(summed);
        aggregated = List.of();
    }

    @Override
    Block combine(Block sorted, SortKeys keys) {
        ColumnSums[] sums = sumsOf(sorted);
        int[] kept = new int[sorted.rows()];
        int count = 0;
        for (int row = 0; row < sorted.rows(); row++) {
            if (count > 0
                    && keys.compare(row, keys, kept[count - 1]) == 0
                    && allFit(sums, kept[count - 1], row)
                    && !isRagged(sorted, row)
                    && !isRagged(sorted, kept[count - 1])) {
                for (ColumnSums column : sums) {
                    column.add(kept[count - 1], row);
                }
            } else {
                kept[count++] = row;
            }
        }
        List<Column> columns = new ArrayList<>(sorted.columns());
        for (int i = 0; i < sums.length; i++) {
            columns.set(summed.get(i), sums[i].column());
        }
        Block firsts = new Block(sorted.fields(), columns, sorted.rows()).gather(kept, 0, count);
        List<Column> combined = new ArrayList<>(firsts.columns());
        for (SummedMap map : maps) {
            map.combine(sorted, Arrays.copyOf(kept, count), combined);
        }
        return AggregatedColumn.aggregate(aggregated, sorted, kept, new Block(sorted.fields(), combined, count));
    }

    @Override
    public boolean lastRowWins() {
        return aggregated.stream().anyMatch(AggregatedColumn::lastRowWins);
    }

    @Override
    Block prune(Block combined) {
        if (!maps.isEmpty() || !aggregated.isEmpty()) {
            // As in ClickHouse, a row that has a map or an aggregate is kept even if that is empty.
            return combined;
        }
        ColumnSums[] sums = sumsOf(combined);
        int[] kept = IntStream.range(0, combined.rows())
                .filter(row -> !allZero(sums, row))
                .toArray();
        return kept.length == combined.rows() ? combined : combined.gather(kept, 0, kept.length);
    }

    private ColumnSums[] sumsOf(Block block) {
        return summed.stream()
                .map(i -> new ColumnSums(block.fields().get(i).type(), block.column(i)))
                .toArray(ColumnSums[]::new);
    }

    private boolean isRagged(Block block, int row) {
        for (int i = 0; i < maps.size(); i++) {
            if (maps.get(i).isRagged(block, row)) {
                return true;
            }
        }
        return false;
    }

    private static boolean allFit(ColumnSums[] sums, int into, int row) {
        for (ColumnSums column : sums) {
            if (!column.fits(into, row)) {
                return false;
            }
        }
        return true;
    }

    private static boolean allZero(ColumnSums[] sums, int row) {
        for (ColumnSums column : sums) {
            if (!column.isZero(row)) {
                return false;
            }
        }
        return sums.length > 0;
    }
}
