package io.shardgate.query.plan;

import io.shardgate.block.Block;
import io.shardgate.type.Field;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * LIMIT and OFFSET: gives the input's rows from {@code offset} up to, but not including, {@code end}. It runs wherever
 * its input does, and the shards are sent the limit too when that is safe.
 */
public record LimitStep(PlanStep input, long offset, long end) implements PlanStep {
    /** Stands for no limit. It is more rows than any query gives, and within what DuckDB accepts. */
    private static final long ALL = 1L << 61;

    public static PlanStep of(PlanStep input, OptionalLong count, long offset) {
        if (count.isEmpty() && offset == 0) {
            return input;
        }
        long skipped = Math.min(offset, ALL);
        return of(PrunableStep.planned(input), skipped, skipped + Math.min(count.orElse(ALL), ALL));
    }

    private static PlanStep of(PlanStep input, long offset, long end) {
        if (offset == end) {
            return new ValuesStep(Block.empty(input.fields()));
        }
        if (input instanceof ProjectStep project) {
            return new ProjectStep(of(project.input(), offset, end), project.fields(), project.expressions());
        }
        if (input instanceof ShardScanStep shards && !shards.isSealed()) {
            return new LimitStep(shards.first(end, List.of()), offset, end);
        }
        if (input instanceof SortStep sort
                && sort.input() instanceof ShardScanStep shards
                && !shards.isSealed()
                && end < ALL) {
            return new LimitStep(new SortStep(shards.first(end, sort.keys()), sort.keys()), offset, end);
        }
        return new LimitStep(input, offset, end);
    }

    @Override
    public List<Field> fields() {
        return input.fields();
    }

    @Override
    public boolean isInDuckDb() {
        return input.isInDuckDb();
    }

    @Override
    public String sql(QueryExecution execution) {
        if (!isInDuckDb()) {
            return PlanStep.super.sql(execution);
        }
        String limit = end < ALL ? " LIMIT " + (end - offset) : "";
        return "SELECT * FROM " + input.subquery(execution) + limit + " OFFSET " + offset;
    }

    @Override
    public BlockCursor open(QueryExecution execution) {
        return isInDuckDb() ? execution.query(this) : cut(input.open(execution));
    }

    private BlockCursor cut(BlockCursor rows) {
        return new BlockCursor() {
            private long seen;

            @Override
            public @Nullable Block next() {
                Block block = seen < end ? rows.next() : null;
                if (block == null) {
                    return null;
                }
                int to = (int) Math.min(end - seen, block.rows());
                int from = (int) Math.min(Math.max(offset - seen, 0), to);
                seen += block.rows();
                return block.slice(from, to);
            }
        };
    }
}
