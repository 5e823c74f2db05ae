package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.Column;
import io.shardgate.function.aggregate.AggregateFunction;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.type.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * GROUP BY in Java, without a spool file or a sort. It serves the usual small cases: a materialized view's input, a
 * system table, the shards' partial results, and few groups of functions that DuckDB lacks. If the {@link GroupTable}
 * fills up, the rows of the remaining groups go to DuckDB. Rows that came from there are read again instead.
 */
record InMemoryAggregateStep(AggregateStep aggregate) implements PlanStep {
    @Override
    public List<Field> fields() {
        return aggregate.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        BlockCursor input = aggregate.input().open(execution);
        Block first = input.next();
        Block second = input.next();
        if (first != null && second == null && aggregate.keys() > 0) {
            return BlockCursor.of(aggregateOnlyBlock(first));
        }
        Stream<BlockCursor> peeked =
                Stream.of(first, second).filter(Objects::nonNull).map(BlockCursor::of);
        GroupTable groups = new GroupTable(aggregate);
        BlockCursor leftOver =
                BlockCursor.chain(peeked.iterator()).followedBy(input).map(groups::add);
        for (Block block = leftOver.next(); block != null; block = leftOver.next()) {
            if (aggregate.input().isInDuckDb() && aggregate.keys() > 0 && (block.rows() > 0 || groups.isOvergrown())) {
                return aggregate.spilling().open(execution);
            }
            if (block.rows() > 0) {
                PlanStep rest = new Opened(block.fields(), BlockCursor.of(block).followedBy(leftOver));
                BlockCursor others = new AggregateStep(rest, fields(), aggregate.keys(), aggregate.aggregations())
                        .spilling()
                        .open(execution);
                // Opening that step has spooled the rest of the input, so the table's groups are complete too.
                return BlockCursor.of(groups.result()).followedBy(others);
            }
        }
        return BlockCursor.of(groups.result());
    }

    /**
     * Aggregates one group after the other. That allocates nothing for each group, which matters because views do it
     * for every insert.
     */
    private Block aggregateOnlyBlock(Block block) {
        RowGrouping groups = aggregate.keyHashesOf(block).groupEqualRows();
        int[] offsets = new int[groups.count() + 1];
        for (int row = 0; row < block.rows(); row++) {
            offsets[groups.groupOf(row) + 1]++;
        }
        for (int group = 0; group < groups.count(); group++) {
            offsets[group + 1] += offsets[group];
        }
        int[] next = offsets.clone();
        int[] order = new int[block.rows()];
        for (int row = 0; row < block.rows(); row++) {
            order[next[groups.groupOf(row)]++] = row;
        }
        int[] firstRows = groups.firstRows();
        List<Column> columns = new ArrayList<>();
        for (int i = 0; i < aggregate.keys(); i++) {
            columns.add(block.column(i).gather(firstRows, 0, firstRows.length));
        }
        List<AggregateFunction> functions = aggregate.functions();
        for (int i = 0; i < functions.size(); i++) {
            columns.add(functions
                    .get(i)
                    .aggregateRuns(aggregate.aggregations().get(i).columnsOf(block), offsets, at -> order[at]));
        }
        return new Block(fields(), columns, groups.count());
    }

    private record Opened(List<Field> fields, BlockCursor rows) implements PlanStep {
        @Override
        public BlockCursor open(QueryExecution execution) {
            return rows;
        }
    }
}
