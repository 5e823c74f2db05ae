package io.shardgate.node.ingest;

import io.shardgate.error.ShardgateException;
import io.shardgate.protocol.AppliedSequences;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * What the pieces of one request share: their source, the sender's schema version, and the failures that later pieces
 * must not overtake. A request is a gateway's batch, or one block of a direct insert.
 */
final class BatchContext {
    /** The sender that numbered the pieces. It is null for a direct insert, whose pieces have no sequence numbers. */
    final @Nullable UUID source;

    /** The version of the schema that the sender had. */
    final long schemaVersion;

    private final long floor;
    private final boolean isGapless;

    /** For each table, the first failure that blocks the table's later pieces. */
    private final Map<TableName, ShardgateException> blockingFailures = new ConcurrentHashMap<>();

    private BatchContext(@Nullable UUID source, long schemaVersion, long floor, boolean isGapless) {
        this.schemaVersion = schemaVersion;
        this.source = source;
        this.floor = floor;
        this.isGapless = isGapless;
    }

    static BatchContext of(Batch batch) {
        return new BatchContext(batch.source(), batch.schemaVersion(), batch.floor(), batch.isGapless());
    }

    static BatchContext direct() {
        return new BatchContext(null, Long.MAX_VALUE, 0, false);
    }

    /** Returns the source's applied numbers with this piece added, and with those that it will never send again. */
    AppliedSequences afterApplying(AppliedSequences applied, long sequence) {
        return applied.with(0, isGapless ? sequence : floor).with(sequence, sequence + 1);
    }

    /** Whether the table's later pieces must wait for a piece that failed in this way, to keep their order. */
    boolean isBlockedBy(PieceOutcome.Failure failure) {
        return isGapless || !failure.isDecided();
    }

    Optional<ShardgateException> blockingFailure(TableName table) {
        return Optional.ofNullable(blockingFailures.get(table));
    }

    void block(TableName table, ShardgateException reason) {
        blockingFailures.putIfAbsent(table, reason);
    }
}
