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
import io.shardgate.schema.Table;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.ColumnDefinition;
import io.shardgate.sql.ast.Expression;
import io.shardgate.sql.ast.QueryRewriter;
import io.shardgate.sql.ast.RowNumber;
import io.shardgate.sql.ast.Select;
import io.shardgate.type.Field;
import io.shardgate.type.SimpleType;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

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

    private static final long MIN_RESULT_LIMIT = 128 << 20;
    private static final int RESULT_TO_INPUT = 4;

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
    public Block run(MaterializedView view, Piece piece, Schema schema) {
        Supplier<Block> query =
                () -> run(view.select(), input(view, piece.rows(), schema), piece.time(), resultLimit(List.of(piece)));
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
    public Optional<List<Block>> runTogether(MaterializedView view, List<Piece> pieces, Schema schema) {
        Select select = view.select();
        if (pieces.size() < 2
                || view.usesClock()
                || !view.readsSourceOnce()
                || !keepsRowsApart(select.from())
                || QueryRewriter.expressionsIn(select).stream().anyMatch(RowNumber::isCall)
                || select.limitBy() != null
                || select.limit().isPresent()
                || select.offset() > 0) {
            return Optional.empty();
        }
        Block result;
        try {
            result = withLock(
                    memory.readLock(),
                    () -> run(
                            byPiece(select),
                            input(view, numbered(pieces), schema),
                            Instant.EPOCH,
                            resultLimit(pieces)));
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

    /** The most bytes that a view may make of these pieces, since ARRAY JOIN can turn few rows into very many. */
    public static long resultLimit(List<Piece> pieces) {
        return MIN_RESULT_LIMIT
                + RESULT_TO_INPUT
                        * pieces.stream()
                                .mapToLong(piece -> piece.rows().byteSize())
                                .sum();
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

    private static Relation input(MaterializedView view, Block rows, Schema schema) {
        Table source = schema.storageOf(view.source());
        Set<String> hidden = new HashSet<>(Set.of(PIECE.name()));
        // In a view from before format 2, * has always included the MATERIALIZED columns, and its target may have them.
        if (schema.table(view.name()).definition().history().createdAt() > 0) {
            source.definition().columns().stream()
                    .filter(ColumnDefinition::materialized)
                    .forEach(column -> hidden.add(column.name()));
        }
        return Relation.of(source, () -> new Relation.InMemory(rows, hidden));
    }

    private static boolean keepsRowsApart(Select.@Nullable From from) {
        return from instanceof Select.FromArrayJoin join
                ? keepsRowsApart(join.left())
                : from instanceof Select.FromTable;
    }

    private Block run(Select select, Relation rows, Instant now, long maxBytes) {
        QueryContext context = new QueryContext(Schema.DEFAULT_DATABASE, SETTINGS, now, name -> rows, true).forView();
        try (BlockSource result = engine.run(select, context)) {
            List<Block> blocks = new ArrayList<>();
            long bytes = 0;
            for (Block block = result.next(); block != null; block = result.next()) {
                blocks.add(block);
                bytes += block.byteSize();
                if (bytes > maxBytes) {
                    throw ErrorCode.MEMORY_LIMIT_EXCEEDED.exception("It makes more than " + (maxBytes >> 20)
                            + " MiB of one block. Send smaller inserts, or select fewer columns beside its arrays");
                }
            }
            return blocks.isEmpty() ? Block.empty(result.fields()) : Block.concat(blocks);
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
