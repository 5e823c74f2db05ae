package io.shardgate.query.plan;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Cancellation;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.function.eval.EvaluationContext;
import io.shardgate.function.expression.CompiledExpression;
import io.shardgate.parquet.ParquetWriter;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.duckdb.DuckDb;
import io.shardgate.query.duckdb.DuckDbResultReader;
import io.shardgate.query.duckdb.DuckDbSql;
import io.shardgate.query.duckdb.DuckDbTypes;
import io.shardgate.settings.SelectSettings;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of a query plan. It enforces the deadline, moves rows to and from DuckDB, and releases all connections, spool
 * files and shard responses when it is closed.
 */
public final class QueryExecution implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueryExecution.class);
    private static final List<Field> FILLER = List.of(new Field("filler", SimpleType.UINT8));

    private final DuckDb duckDb;
    private final Executor shardReads;
    private final Instant now;
    private final double maxSeconds;
    private final boolean keepsRowOrder;
    private final Cancellation cancellation;
    private final Deque<AutoCloseable> resources = new ArrayDeque<>();

    /** Completes when the run is closed, and fails at the deadline or when the query is cancelled. */
    private final CompletableFuture<Void> end = new CompletableFuture<>();

    public QueryExecution(DuckDb duckDb, Executor shardReads, QueryContext context) {
        this.duckDb = duckDb;
        this.shardReads = shardReads;
        now = context.now();
        keepsRowOrder = context.keepsRowOrder();
        maxSeconds = context.settings().get(SelectSettings.MAX_EXECUTION_TIME);
        cancellation = context.cancellation();
        cancellation.onCancel(() -> end.cancel(false));
        if (maxSeconds > 0) {
            var unused = end.orTimeout((long) (maxSeconds * 1e9), NANOSECONDS);
        }
    }

    Column evaluate(CompiledExpression compiled, Block block) {
        return compiled.evaluate(block, EvaluationContext.random(now, block.rows()));
    }

    boolean keepsRowOrder() {
        return keepsRowOrder;
    }

    public void closeAtEnd(AutoCloseable resource) {
        resources.push(resource);
    }

    public void checkDeadline() {
        if (end.isCompletedExceptionally()) {
            cancellation.check();
            throw ErrorCode.TIMEOUT_EXCEEDED.exception(
                    "The query ran for more than the " + maxSeconds + " seconds that max_execution_time allows");
        }
    }

    /** Runs a step's SQL in DuckDB, and streams the result. */
    BlockCursor query(PlanStep plan) {
        String sql = plan.sql(this);
        try {
            Connection connection = duckDb.connect();
            resources.push(connection);
            DuckDbResultReader reader = new DuckDbResultReader(start(connection, sql), plan.fields());
            return () -> read(reader);
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    /**
     * Writes rows to a temporary Parquet file, and returns the SQL with which DuckDB reads them. Using a file puts no
     * limit on their number.
     */
    String spool(List<Field> fields, BlockCursor cursor) {
        fields.forEach(field -> DuckDbTypes.checkDepth(field.type()));
        List<Field> stored = IntStream.range(0, fields.size())
                .mapToObj(i -> new Field(DuckDbSql.column(i), fields.get(i).type()))
                .toList();
        try {
            Path file = duckDb.newSpoolFile();
            resources.push(() -> Files.deleteIfExists(file));
            try (OutputStream out = Files.newOutputStream(file)) {
                // A Parquet file without columns cannot have rows, so such rows get a filler column.
                ParquetWriter writer = ParquetWriter.forSpool(fields.isEmpty() ? FILLER : stored, out);
                for (Block block = cursor.next(); block != null; block = cursor.next()) {
                    writer.append(fields.isEmpty() ? filler(block.rows()) : block);
                    duckDb.checkRoom(file);
                }
                writer.finish();
            }
            return "SELECT * FROM read_parquet(" + DuckDbSql.path(file) + ", hive_partitioning = false)";
        } catch (IOException failure) {
            throw ShardgateException.of(failure);
        }
    }

    /** Starts a request to a shard on another thread, and returns a cursor that waits for the response. */
    BlockCursor request(Supplier<Optional<BlockSource>> request) {
        CompletableFuture<Optional<BlockSource>> answer = CompletableFuture.supplyAsync(request, shardReads);
        resources.push(() -> {
            var unused = answer.thenAccept(source -> source.ifPresent(BlockSource::close));
        });
        return () -> {
            try {
                return await(answer).map(BlockSource::next).orElse(null);
            } catch (ShardgateException failure) {
                // Cancelling a query cuts its shards' answers off, which is no fault of the network.
                checkDeadline();
                throw failure;
            }
        };
    }

    @Override
    public void close() {
        end.complete(null);
        while (!resources.isEmpty()) {
            try {
                resources.pop().close();
            } catch (Exception failure) {
                LOG.warn("A finished query could not release something", failure);
            }
        }
    }

    /**
     * Executes a query. If it fails before its first row, the driver reports only "Invalid result set" for a streamed
     * result. The query is then run under EXPLAIN ANALYZE, which throws the real cause.
     */
    private ResultSet start(Connection connection, String sql) throws SQLException {
        try {
            return execute(connection, sql);
        } catch (SQLException failure) {
            if (!String.valueOf(failure.getMessage()).endsWith("Invalid result set")) {
                throw failure;
            }
            execute(connection, "EXPLAIN ANALYZE " + sql).close();
            return execute(connection, sql);
        }
    }

    private ResultSet execute(Connection connection, String sql) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql);
        var unused = end.exceptionally(timeout -> cancel(statement));
        checkDeadline();
        return statement.executeQuery();
    }

    private <T> T await(CompletableFuture<T> answer) {
        try {
            CompletableFuture.anyOf(end, answer).join();
            return answer.join();
        } catch (CompletionException failure) {
            checkDeadline();
            throw ShardgateException.of(failure);
        }
    }

    private @Nullable Block read(DuckDbResultReader reader) {
        try {
            Block block = reader.read();
            // The deadline is checked after the read, so that a cancelled statement is never mistaken for a finished
            // one.
            checkDeadline();
            return block;
        } catch (SQLException failure) {
            throw translate(failure);
        }
    }

    private static @Nullable Void cancel(PreparedStatement statement) {
        try {
            statement.cancel();
        } catch (SQLException failure) {
            LOG.debug("A statement ended before it could be cancelled", failure);
        }
        return null;
    }

    private static Block filler(int rows) {
        return new Block(FILLER, List.of(new LongColumn(new long[rows])), rows);
    }

    /** Converts a DuckDB failure to the matching ClickHouse error. */
    private ShardgateException translate(SQLException failure) {
        checkDeadline();
        String message = String.valueOf(failure.getMessage());
        if (message.contains("max_temp_directory_size")) {
            return ErrorCode.NOT_ENOUGH_SPACE.exception(
                    "Queries' temporary files have taken half of the free disk space; read fewer rows", failure);
        }
        if (message.contains("Out of Memory Error")) {
            return ErrorCode.MEMORY_LIMIT_EXCEEDED.exception(
                    "The query needs more memory than queries may use here; read fewer rows or make fewer groups",
                    failure);
        }
        if (message.contains("Out of Range Error")) {
            return ErrorCode.DECIMAL_OVERFLOW.exception("An aggregate's result does not fit its type", failure);
        }
        String cause = message.lines().findFirst().orElse("");
        return message.contains("IO Error")
                ? ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception("A disk operation failed: " + cause, failure)
                : ErrorCode.LOGICAL_ERROR.exception("DuckDB could not run the query: " + cause, failure);
    }
}
