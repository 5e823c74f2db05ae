package io.shardgate.query;

import io.shardgate.block.BlockSource;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.duckdb.DuckDb;
import io.shardgate.query.plan.QueryExecution;
import io.shardgate.query.planner.QueryPlan;
import io.shardgate.query.planner.QueryPlanner;
import io.shardgate.settings.SelectSettings;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.Field;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Plans and runs SELECT queries. It is thread-safe. DuckDB starts with the first query that needs it. */
public final class QueryEngine implements AutoCloseable {
    private final DuckDb duckDb;
    private final ExecutorService shardReads = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "shard-read");
        thread.setDaemon(true);
        return thread;
    });

    /**
     * @param scratchDir a folder for this engine alone. Temporary files that an earlier run left there are deleted
     * @param readableDirs the folders that hold parts
     * @param memoryLimitBytes DuckDB's limit for all queries together, beyond which it spills to {@code scratchDir}
     */
    public QueryEngine(Path scratchDir, List<Path> readableDirs, long memoryLimitBytes) {
        this(new DuckDb(scratchDir, readableDirs, memoryLimitBytes, scratchDir.toFile()::getUsableSpace));
    }

    QueryEngine(DuckDb duckDb) {
        this.duckDb = duckDb;
    }

    /**
     * Starts a query, and returns its result in blocks of {@code max_block_size} rows. The caller must keep the parts
     * on disk until it has closed the result.
     */
    public BlockSource run(Select select, QueryContext context) {
        QueryPlan plan = QueryPlanner.plan(select, context);
        QueryExecution execution = new QueryExecution(duckDb, shardReads, context);
        try {
            return new QueryResult(plan, execution, context.settings().get(SelectSettings.MAX_BLOCK_SIZE));
        } catch (RuntimeException failure) {
            execution.close();
            throw failure;
        }
    }

    /** Returns the result's columns without reading any row. */
    public List<Field> describe(Select select, QueryContext context) {
        return QueryPlanner.plan(select, context).fields();
    }

    @Override
    public void close() {
        shardReads.shutdownNow();
        duckDb.close();
    }
}
