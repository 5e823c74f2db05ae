package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.function.aggregate.accumulator.Accumulator;
import io.shardgate.query.plan.AdjacentKeysStep;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.query.plan.StepMemoryLimit;
import io.shardgate.rowhash.Hash128;
import io.shardgate.rowhash.RowHashes;
import io.shardgate.type.Field;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * GROUP BY with many groups, for functions that DuckDB lacks. DuckDB sorts the rows by key, and Java aggregates one group at a
 * time, so any number of groups fits in memory.
 */
record SortedAggregateStep(AggregateStep aggregate) implements PlanStep {
    @Override
    public List<Field> fields() {
        return aggregate.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        OpenGroup group = new OpenGroup(aggregate);
        return new AdjacentKeysStep(aggregate.input(), 0, aggregate.keys())
                .open(execution)
                .map(group::add)
                .followedBy(group::flush);
    }

    /** The group whose rows are being read. */
    private static final class OpenGroup {
        private final AggregateStep aggregate;
        private final List<Accumulator> accumulators;
        private Hash128 key = Hash128.ZERO;

        /** With {@link #firstRow}, where the group's keys are. It is null if no group is open. */
        private @Nullable Block firstBlock;

        private int firstRow;

        OpenGroup(AggregateStep aggregate) {
            this.aggregate = aggregate;
            accumulators = aggregate.functions().stream()
                    .map(AggregateFunction::newAccumulator)
                    .toList();
        }

        /** Takes the next rows, and returns the groups that end before their last. */
        Block add(Block block) {
            List<Column> results = Block.newColumns(aggregate.fields());
            RowHashes hashes = aggregate.keyHashesOf(block);
            List<Column[]> arguments = aggregate.aggregations().stream()
                    .map(call -> call.columnsOf(block))
                    .toList();
            for (int row = 0; row < block.rows(); row++) {
                Hash128 next = hashes.ofRow(row);
                if (firstBlock == null || !next.equals(key)) {
                    close(results);
                    key = next;
                    firstBlock = block;
                    firstRow = row;
                }
                for (int i = 0; i < accumulators.size(); i++) {
                    accumulators.get(i).add(arguments.get(i), row);
                }
            }
            StepMemoryLimit.check(
                    accumulators.stream().mapToLong(Accumulator::byteSize).sum());
            return new Block(aggregate.fields(), results, results.get(0).size());
        }

        @Nullable
        Block flush() {
            if (firstBlock == null) {
                return null;
            }
            List<Column> results = Block.newColumns(aggregate.fields());
            close(results);
            return new Block(aggregate.fields(), results, 1);
        }

        private void close(List<Column> results) {
            if (firstBlock == null) {
                return;
            }
            for (int i = 0; i < aggregate.keys(); i++) {
                results.get(i).appendRange(firstBlock.column(i), firstRow, firstRow + 1);
            }
            for (int i = 0; i < accumulators.size(); i++) {
                accumulators.get(i).appendResult(results.get(aggregate.keys() + i));
                accumulators.get(i).reset();
            }
            firstBlock = null;
        }
    }
}
