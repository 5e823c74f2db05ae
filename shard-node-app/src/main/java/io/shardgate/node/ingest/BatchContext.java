package io.shardgate.node.ingest;

import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.AppliedSequences;
import io.shardgate.protocol.Batch;
import io.shardgate.protocol.PieceOutcome;
import io.shardgate.sql.ast.TableName;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Pieces that came together and in order: a batch, or one block of a direct insert. */
final class BatchContext {
    /** Null for a direct insert, which leaves no mark. */
    final @Nullable UUID source;

    /** The schema that the sender had. */
    final long schemaVersion;

    private final long floor;
    private final boolean isGapless;

    /** The tables in which a piece has failed that no later one may overtake. */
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

    /** The source's mark once this piece is applied. */
    AppliedSequences afterApplying(AppliedSequences applied, long number) {
        return applied.with(0, isGapless ? number : floor).with(number, number + 1);
    }

    /** Whether later pieces must wait for one that ended so. */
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
