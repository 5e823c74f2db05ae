package io.shardgate.query.aggregate;

import io.shardgate.block.Block;
import io.shardgate.query.plan.BlockCursor;
import io.shardgate.query.plan.PlanStep;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.type.Field;
import java.util.List;

/**
 * An aggregate of rows that are not in DuckDB, computed as they stream by. A view's piece, a system table and the shards'
 * partial results so need no file. Only the rows of groups for which there is no more room are handed to DuckDB.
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
                // DuckDB has been given all its rows by now, so the table has seen all of its own.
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
