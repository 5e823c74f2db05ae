package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimStatus;
import io.shardgate.gateway.clickhouse.dedup.claims.TableClaims;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;

/**
 * Makes a piece wait for the batch that has claimed its ID, since that batch may yet be refused. The wait holds up the
 * piece's queue, so it has an end. The claim itself cannot be taken over, as its gateway may only be paused.
 */
final class ClaimWaits {
    /** Long enough for a gateway to restart. */
    static final Duration PATIENCE = Duration.ofMinutes(5);

    private static final int MAX_REMEMBERED = 10_000;

    /** A piece is screened only while its shard is up. After a longer gap, the owner has not had its chance either. */
    private static final Duration MAX_GAP = Duration.ofMinutes(2);

    private final Map<UUID, Wait> waits = new LinkedHashMap<>();

    private record Wait(Deadline end, Deadline nextLook, boolean isOver) {}

    /** The piece is to be parked, although a producer's later retry may succeed. */
    static final class GivenUp extends RuntimeException {
        private static final long serialVersionUID = 1;

        private GivenUp(String message) {
            super(message);
        }

        ShardgateException reason() {
            return ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(String.valueOf(getMessage()));
        }
    }

    /** Returns if the claim's batch is stored. Otherwise it throws a transient error, or {@link GivenUp}. */
    void requireStored(TableClaims.Holder holder) {
        ClaimStatus.State state = holder.status().state();
        if (state == ClaimStatus.State.STORED) {
            return;
        }
        String earlier = "An earlier try of this insert, which was sealed for shard "
                + holder.claim().destination().shard() + " at " + holder.time() + ", ";
        if (state == ClaimStatus.State.IN_DOUBT) {
            throw new GivenUp(
                    earlier + "is parked and may be stored. Settle it on its gateway, and then retry these rows");
        }
        if (hasWaitedEnough(holder.claim().id())) {
            throw new GivenUp(earlier + "has had no outcome for " + PATIENCE.toMinutes()
                    + " minutes. Bring back the gateway that has it, and then retry these rows");
        }
        throw ErrorCode.UNKNOWN_STATUS_OF_INSERT.exception(earlier + "is still being sent");
    }

    private synchronized boolean hasWaitedEnough(UUID claim) {
        if (waits.size() > MAX_REMEMBERED) {
            waits.remove(waits.keySet().iterator().next());
        }
        Wait last = waits.get(claim);
        if (last != null && last.isOver()) {
            return true;
        }
        Deadline end = last == null || last.nextLook().hasPassed() ? Deadline.after(PATIENCE) : last.end();
        Wait now = new Wait(end, Deadline.after(MAX_GAP), end.hasPassed());
        waits.put(claim, now);
        return now.isOver();
    }
}
