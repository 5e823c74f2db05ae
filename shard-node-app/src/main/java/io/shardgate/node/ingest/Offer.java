package io.shardgate.node.ingest;

import io.shardgate.error.ShardgateException;
import io.shardgate.node.state.Mark;
import io.shardgate.sql.TableName;
import io.shardgate.wire.Batch;
import io.shardgate.wire.Outcome;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Pieces that came together and in order: a batch, or one block of a direct insert. */
final class Offer {
    /** Null for a direct insert, which leaves no mark. */
    final @Nullable UUID source;

    /** The schema that the sender had. */
    final long schemaVersion;

    private final long floor;
    private final boolean isGapless;

    /** The tables in which a piece has failed that no later one may overtake. */
    private final Map<TableName, ShardgateException> stops = new ConcurrentHashMap<>();

    private Offer(@Nullable UUID source, long schemaVersion, long floor, boolean isGapless) {
        this.schemaVersion = schemaVersion;
        this.source = source;
        this.floor = floor;
        this.isGapless = isGapless;
    }

    static Offer of(Batch batch) {
        return new Offer(batch.source(), batch.schemaVersion(), batch.floor(), batch.isGapless());
    }

    static Offer direct() {
        return new Offer(null, Long.MAX_VALUE, 0, false);
    }

    /** The source's mark once this piece is applied. */
    Mark move(Mark mark, long number) {
        return mark.with(0, isGapless ? number : floor).with(number, number + 1);
    }

    /** Whether later pieces must wait for one that ended so. */
    boolean isStoppedBy(Outcome.Failure failure) {
        return isGapless || !failure.isDecided();
    }

    Optional<ShardgateException> stopIn(TableName table) {
        return Optional.ofNullable(stops.get(table));
    }

    void stop(TableName table, ShardgateException reason) {
        stops.putIfAbsent(table, reason);
    }
}
