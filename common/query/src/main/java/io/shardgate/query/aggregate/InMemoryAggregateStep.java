package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.type.Field;
import java.util.List;

/**
 * GROUP BY in Java, for rows that are not already in DuckDB. It spares a spool file for the usual small cases: a
 * materialized view's input, a system table, and the shards' partial results. If the {@link GroupTable} fills up, only
 * the rows of the remaining groups go to DuckDB.
 */
record InMemoryAggregateStep(AggregateStep aggregate) implements PlanStep {
    static boolean canRun(AggregateStep aggregate) {
        PlanStep input = aggregate.input();
        return !input.isInDuckDb()
                && aggregate.aggregations().stream().allMatch(each -> Accumulator.supports(each, input));
    }

    @Override
    public List<Field> fields() {
        return aggregate.fields();
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        GroupTable groups = new GroupTable(aggregate);
        BlockCursor leftOver = aggregate.input().open(execution).map(groups::add);
        for (Block block = leftOver.next(); block != null; block = leftOver.next()) {
            if (block.rows() > 0) {
                PlanStep rest = new Opened(block.fields(), BlockCursor.of(block).followedBy(leftOver));
                BlockCursor others =
                        new AggregateStep(rest, fields(), aggregate.keys(), aggregate.aggregations()).open(execution);
                // Opening that step has spooled the rest of the input, so the table's groups are complete too.
                return BlockCursor.of(groups.result()).followedBy(others);
            }
        }
        return BlockCursor.of(groups.result());
    }

    private record Opened(List<Field> fields, BlockCursor rows) implements PlanStep {
        @Override
        public BlockCursor open(QueryExecution execution) {
            return rows;
        }
    }
}
