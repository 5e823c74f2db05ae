package io.shardgate.node.merge;

import io.shardgate.block.Block;
import io.shardgate.node.state.TtlBounds;
import io.shardgate.schema.ttl.DueTimes;
import io.shardgate.schema.ttl.TableTtl;
import java.time.Instant;

/** Applies the TTL to the rows of one merge, if the merge is to, and works out the bounds of those that are left. */
final class ExpiringRows {
    private final MergeTask task;
    private final TableTtl ttl;
    private DueTimes due = DueTimes.OF_NO_ROWS;

    ExpiringRows(MergeTask task) {
        this.task = task;
        ttl = task.table().ttl();
    }

    Block apply(Block rows) {
        if (ttl.isEmpty()) {
            return rows;
        }
        Block left = task.expiryTime().map(now -> ttl.expire(rows, now)).orElse(rows);
        due = due.plus(ttl.dueTimes(left, task.expiryTime().orElse(Instant.EPOCH)));
        return left;
    }

    /** Returns the bounds of all the rows that {@link #apply} has returned. */
    TtlBounds bounds() {
        long lastRewrite = task.expiryTime()
                .filter(now -> task.inputs().stream().anyMatch(part -> TtlBounds.mayBeDue(part, ttl, now)))
                .map(Instant::getEpochSecond)
                .orElseGet(() -> task.inputs().stream()
                        .flatMap(part -> TtlBounds.of(part, ttl).stream())
                        .mapToLong(TtlBounds::lastRewrite)
                        .max()
                        .orElse(0));
        return new TtlBounds(ttl.fingerprint(), due, lastRewrite);
    }
}
