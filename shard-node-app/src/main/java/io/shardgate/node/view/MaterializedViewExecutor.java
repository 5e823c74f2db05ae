package io.shardgate.node.view;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.block.RowGrouping;
import io.shardgate.column.LongColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.Piece;
import io.shardgate.query.QueryEngine;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.MaterializedView;
import io.shardgate.schema.Schema;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs a materialized view's query on pieces. Each piece gets the result that the query would give on that piece alone.
 * Views have a query engine of their own, so that users' queries cannot take their memory.
 */
public final class MaterializedViewExecutor implements AutoCloseable {
    /** Carries each row's piece number through a shared query. The name is reserved, so no table has such a column. */
    private static final Field PIECE = new Field("_shard_num", SimpleType.UINT32);

    private static final Settings SETTINGS =
            StatementSettings.DEFAULTS.with(Map.of(SelectSettings.MAX_EXECUTION_TIME.name(), "60"));

    private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(25);

    private final QueryEngine engine;

    /** Views share the read lock. One that ran out of memory takes the write lock, to run alone on its second try. */
    private final ReadWriteLock memory = new ReentrantReadWriteLock(true);

    public MaterializedViewExecutor(QueryEngine engine) {
        this.engine = engine;
    }

    /**
     * Runs the view on one piece. A failure is transient only if the same rows may succeed later, because a transient
     * failure holds up the sender's queue.
     */
    public Block run(MaterializedView view, Piece piece) {
        Supplier<Block> query = () -> run(view.select(), piece.rows(), piece.time());
        try {
            return withLock(memory.readLock(), query);
        } catch (ShardgateException failure) {
            // Only DuckDB's memory is shared between views. A limit on the Java heap would be hit again.
            if (failure.code() != ErrorCode.MEMORY_LIMIT_EXCEEDED || !(failure.getCause() instanceof SQLException)) {
                throw failure;
            }
        }
        // Other views may have held the memory. Only a try without them shows that these rows need too much.
        return withLock(memory.writeLock(), query);
    }

    /**
     * Runs the view on several pieces in one query, and returns each piece's result. It returns nothing if the view
     * cannot be run that way, or fails. The caller then runs the pieces one by one, which also shows which one fails.
     */
    public Optional<List<Block>> runTogether(MaterializedView view, List<Piece> pieces) {
        Select select = view.select();
        if (pieces.size() < 2
                || view.usesClock()
                || !(select.from() instanceof Select.FromTable)
                || select.limitBy() != null
                || select.limit().isPresent()
                || select.offset() > 0) {
            return Optional.empty();
        }
        Block result;
        try {
            result = withLock(memory.readLock(), () -> run(byPiece(select), numbered(pieces), Instant.EPOCH));
        } catch (ShardgateException failure) {
            // The query also fails if the view aggregates without GROUP BY. That is as it should be, since such a view
            // must give a row even for a piece whose rows WHERE filters out.
            return Optional.empty();
        }
        int last = result.fields().size() - 1;
        LongColumn numbers = (LongColumn) result.column(last);
        int[] pieceOfRow = new int[result.rows()];
        Arrays.setAll(pieceOfRow, row -> (int) numbers.get(row));
        List<Block> results = new ArrayList<>();
        new RowGrouping(pieceOfRow, pieces.size())
                .split(
                        new Block(
                                result.fields().subList(0, last),
                                result.columns().subList(0, last),
                                result.rows()),
                        (rows, piece) -> results.add(rows));
        return Optional.of(results);
    }

    @Override
    public void close() {
        engine.close();
    }

    private static Block withLock(Lock lock, Supplier<Block> query) {
        try {
            if (!lock.tryLock(LOCK_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
                throw ErrorCode.TOO_MANY_SIMULTANEOUS_QUERIES.exception(
                        "Other views have held the memory for " + LOCK_TIMEOUT.toSeconds() + " s. Try again");
            }
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
        try {
            return query.get();
        } finally {
            lock.unlock();
        }
    }

    private Block run(Select select, Block rows, Instant now) {
        QueryContext context =
                new QueryContext(Schema.DEFAULT_DATABASE, SETTINGS, now, name -> new Relation.InMemory(rows));
        try (BlockSource result = engine.run(select, context)) {
            return result.readAll();
        } catch (ShardgateException failure) {
            boolean isPastLimit =
                    failure.code() == ErrorCode.TIMEOUT_EXCEEDED || failure.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED;
            throw isPastLimit ? failure.withKind(ErrorKind.INVALID) : failure;
        }
    }

    private static Select byPiece(Select select) {
        Expression piece = Expression.Identifier.of(PIECE.name());
        return new Select(
                select.with(),
                select.distinct(),
                plus(select.items(), piece),
                select.from(),
                select.where(),
                select.groupBy().isEmpty() ? List.of() : plus(select.groupBy(), piece),
                select.having(),
                select.orderBy(),
                null,
                select.limit(),
                select.offset());
    }

    private static Block numbered(List<Piece> pieces) {
        Block all = Block.concat(pieces.stream().map(Piece::rows).toList());
        long[] numbers = new long[all.rows()];
        for (int piece = 0, row = 0;
                piece < pieces.size();
                row += pieces.get(piece++).rows().rows()) {
            Arrays.fill(numbers, row, row + pieces.get(piece).rows().rows(), piece);
        }
        return new Block(plus(all.fields(), PIECE), plus(all.columns(), new LongColumn(numbers)), all.rows());
    }

    private static <T> List<T> plus(List<T> items, T last) {
        return Stream.concat(items.stream(), Stream.of(last)).toList();
    }
}
