package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.column.Column;
import io.shardgate.column.LongColumn;
import io.shardgate.node.fixture.TestReplica;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.BlockIdentity;
import io.shardgate.protocol.Piece;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.protocol.PiecePlacement;
import io.shardgate.rowhash.Hash128;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** Makes pieces for tables that have one integer column, and commits them. */
final class TestPieces {
    static final UUID SOURCE = new UUID(1, 1);
    static final UUID OTHER_SOURCE = new UUID(2, 2);

    private final Schema schema;
    private final TableWritePreparer preparer;

    TestPieces(Schema schema) {
        this.schema = schema;
        // The tables have no views, so nothing needs a query engine.
        preparer = new TableWritePreparer(schema, null);
    }

    TableWritePreparer preparer() {
        return preparer;
    }

    /** Returns a piece whose block IDs are computed from its rows. */
    Piece piece(String table, long... values) {
        return piece(table, List.of(new LongColumn(values)));
    }

    Piece piece(String table, List<Column> columns) {
        TableName name = new TableName("default", table);
        Block rows = new Block(
                schema.storageOf(name).columns().fields(),
                columns,
                columns.get(0).size());
        BlockIdentity identity = new BlockIdentity(BlockIdentity.Kind.CONTENT, Hash128.ZERO, 0, Set.of());
        return new Piece(
                new UUID(0, 0),
                0,
                name,
                schema.version(),
                Instant.EPOCH,
                identity,
                PiecePlacement.FIXED,
                Map.of(),
                rows,
                Piece.NO_OFFSETS);
    }

    static Piece with(Piece piece, Map<String, String> settings, LongColumn offsets) {
        return new Piece(
                piece.insertId(),
                piece.blockNumber(),
                piece.table(),
                piece.schemaVersion(),
                piece.time(),
                piece.identity(),
                piece.placement(),
                settings,
                piece.rows(),
                offsets);
    }

    /** Numbers the pieces of one batch consecutively. */
    List<PendingPiece> batch(UUID source, long firstSequence, Piece... pieces) {
        return numbered(new Batch(source, 0, schema.version(), List.of()), firstSequence, pieces);
    }

    List<PendingPiece> gaplessBatch(UUID source, long firstSequence, Piece... pieces) {
        return numbered(Batch.gapless(source, schema.version(), List.of()), firstSequence, pieces);
    }

    List<PieceOutcome> commit(TestReplica replica, List<PendingPiece> waiting) {
        GroupCommit commit = new GroupCommit(replica.store(), replica.committer(), anySchema -> preparer, waiting);
        return List.copyOf(commit.run().values());
    }

    static PieceOutcome stored(int rows) {
        return new PieceOutcome.Applied(rows, 0, false);
    }

    static PieceOutcome duplicate(int rows) {
        return new PieceOutcome.Applied(0, rows, false);
    }

    /** Returns a failure as its kind and code, such as {@code Deferred TOO_MANY_PARTS}. */
    static String describe(PieceOutcome outcome) {
        String kind = outcome.getClass().getSimpleName();
        return outcome instanceof PieceOutcome.Failure failure
                ? kind + " " + failure.reason().code().name()
                : kind;
    }

    private static List<PendingPiece> numbered(Batch batch, long firstSequence, Piece... pieces) {
        BatchContext context = BatchContext.of(batch);
        List<PendingPiece> pending = new ArrayList<>();
        for (Piece piece : pieces) {
            pending.add(new PendingPiece(context, firstSequence + pending.size(), piece));
        }
        return pending;
    }
}
