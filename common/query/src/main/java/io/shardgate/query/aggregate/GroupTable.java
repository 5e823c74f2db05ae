package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.Column;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.function.aggregate.accumulator.Accumulator;
import io.shardgate.query.plan.StepMemoryLimit;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * The hash table of an {@link InMemoryAggregateStep}, which numbers groups in the order of their first rows. Once it is
 * full it admits no new group, but still updates those that it has.
 */
final class GroupTable {
    private static final int NO_GROUP = -1;
    private static final int MAX_GROUPS = 1 << 15;
    private static final long MAX_BYTES = 16 << 20;

    /** About what an accumulator with little in it takes. */
    private static final long ACCUMULATOR_BYTES = 256;

    private final AggregateStep aggregate;
    private final List<AggregateFunction> functions;
    private final Map<Hash128, Integer> numbers = new HashMap<>();
    private final List<Column> keys;

    /** For each group in turn, one accumulator for each function. */
    private final List<Accumulator> accumulators = new ArrayList<>();

    private long stateBytes;
    private boolean full;

    GroupTable(AggregateStep aggregate) {
        this.aggregate = aggregate;
        functions = aggregate.functions();
        keys = Block.newColumns(aggregate.fields().subList(0, aggregate.keys()));
        if (keys.isEmpty()) {
            addAccumulators();
        }
    }

    /** Aggregates the block's rows, and returns those whose group did not fit in the table. */
    Block add(Block block) {
        int[] groupOfRow = keys.isEmpty() ? new int[block.rows()] : groupsOf(block);
        int count = functions.size();
        for (int i = 0; i < count; i++) {
            Column[] arguments = aggregate.aggregations().get(i).columnsOf(block);
            for (int row = 0; row < groupOfRow.length; row++) {
                if (groupOfRow[row] != NO_GROUP) {
                    accumulators.get(groupOfRow[row] * count + i).add(arguments, row);
                }
            }
        }
        stateBytes = accumulators.stream().mapToLong(Accumulator::byteSize).sum();
        StepMemoryLimit.check(stateBytes);
        int[] leftOver = IntStream.range(0, full ? block.rows() : 0)
                .filter(row -> groupOfRow[row] == NO_GROUP)
                .toArray();
        return block.gather(leftOver, 0, leftOver.length);
    }

    /** Whether the groups that it has admitted have grown far beyond the size at which it stops admitting. */
    boolean isOvergrown() {
        return stateBytes > 4 * MAX_BYTES;
    }

    Block result() {
        List<Column> columns = new ArrayList<>(keys);
        functions.forEach(function -> columns.add(function.resultType().newColumn()));
        for (int i = 0; i < accumulators.size(); i++) {
            accumulators.get(i).appendResult(columns.get(keys.size() + i % functions.size()));
        }
        return new Block(aggregate.fields(), columns, keys.isEmpty() ? 1 : numbers.size());
    }

    private int[] groupsOf(Block block) {
        RowHashes hashes = aggregate.keyHashesOf(block);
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
            return known != null ? known : NO_GROUP;
        }
        int group = numbers.size();
        numbers.put(key, group);
        addAccumulators();
        long bytes = stateBytes + ACCUMULATOR_BYTES * accumulators.size();
        for (int i = 0; i < keys.size(); i++) {
            keys.get(i).appendRange(block.column(i), row, row + 1);
            bytes += keys.get(i).byteSize();
        }
        full = numbers.size() == MAX_GROUPS || bytes > MAX_BYTES;
        return group;
    }

    private void addAccumulators() {
        functions.forEach(function -> accumulators.add(function.newAccumulator()));
    }
}
