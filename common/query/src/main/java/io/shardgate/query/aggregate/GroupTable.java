package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.Column;
import io.shardgate.column.NullableColumn;
import io.shardgate.query.plan.FilterStep;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Expression.Identifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * The hash table of an {@link InMemoryAggregateStep}, which numbers groups in the order of their first rows. Once it is
 * full it admits no new group, but still updates those that it has.
 */
final class GroupTable {
    private static final int MAX_GROUPS = 1 << 15;
    private static final long MAX_BYTES = 4 << 20;

    private final AggregateStep aggregate;
    private final Map<Hash128, Integer> numbers = new HashMap<>();
    private final List<Column> keys;
    private final List<Accumulator> accumulators;
    private boolean full;

    GroupTable(AggregateStep aggregate) {
        this.aggregate = aggregate;
        keys = Block.newColumns(aggregate.fields().subList(0, aggregate.keys()));
        accumulators = aggregate.aggregations().stream()
                .map(each -> Accumulator.of(each, aggregate.input()))
                .toList();
    }

    /** Aggregates the block's rows, and returns those whose group did not fit in the table. */
    Block add(Block block) {
        int[] groupOfRow = keys.isEmpty() ? new int[block.rows()] : groupsOf(block);
        for (int i = 0; i < accumulators.size(); i++) {
            AggregateCall aggregation = aggregate.aggregations().get(i);
            List<Column> arguments = aggregation.arguments().stream()
                    .map(name -> column(block, name))
                    .toList();
            int[] counted = groupOfRow.clone();
            arguments.forEach(argument -> nulls(argument).stream().forEach(row -> counted[row] = Accumulator.NO_GROUP));
            Expression condition = aggregation.condition();
            if (condition != null) {
                IntPredicate holds = FilterStep.holds(
                        column(block, condition), aggregate.input().typeOf(condition));
                Arrays.setAll(counted, row -> holds.test(row) ? counted[row] : Accumulator.NO_GROUP);
            }
            accumulators.get(i).add(arguments.stream().map(GroupTable::values).toList(), counted, size());
        }
        int[] leftOver = IntStream.range(0, full ? block.rows() : 0)
                .filter(row -> groupOfRow[row] == Accumulator.NO_GROUP)
                .toArray();
        return block.gather(leftOver, 0, leftOver.length);
    }

    Block result() {
        List<Column> columns = new ArrayList<>(keys);
        accumulators.forEach(accumulator -> columns.add(accumulator.result(size())));
        return new Block(aggregate.fields(), columns, size());
    }

    private int size() {
        return keys.isEmpty() ? 1 : numbers.size();
    }

    private int[] groupsOf(Block block) {
        RowHashes hashes = RowHashes.of(block.columns().subList(0, keys.size()), block.rows());
        RowGrouping inBlock = hashes.groupEqualRows();
        int[] groups = inBlock.firstRows();
        Arrays.setAll(groups, local -> groupOf(hashes.ofRow(groups[local]), block, groups[local]));
        int[] groupOfRow = new int[block.rows()];
        Arrays.setAll(groupOfRow, row -> groups[inBlock.groupOf(row)]);
        return groupOfRow;
    }

    private int groupOf(Hash128 key, Block block, int row) {
        Integer known = numbers.get(key);
        if (known != null || full) {
            return known != null ? known : Accumulator.NO_GROUP;
        }
        int group = numbers.size();
        numbers.put(key, group);
        long bytes = (long) Long.BYTES * accumulators.size() * group;
        for (int i = 0; i < keys.size(); i++) {
            keys.get(i).appendRange(block.column(i), row, row + 1);
            bytes += keys.get(i).byteSize();
        }
        full = numbers.size() == MAX_GROUPS || bytes > MAX_BYTES;
        return group;
    }

    private static Column column(Block block, Expression name) {
        return block.column(((Identifier) name).name());
    }

    private static BitSet nulls(Column column) {
        return column instanceof NullableColumn nullable ? nullable.nulls() : new BitSet();
    }

    private static Column values(Column column) {
        return column instanceof NullableColumn nullable ? nullable.values() : column;
    }
}
