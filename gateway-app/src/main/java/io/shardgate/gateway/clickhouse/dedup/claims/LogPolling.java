package io.shardgate.gateway.clickhouse.dedup.claims;

import io.shardgate.concurrent.Deadline;
import java.time.Duration;

/**
 * Spares ZooKeeper most background reads of an idle log, such as that of a dropped table. They do not stop altogether,
 * because another gateway may use the log again, and because its last entries must still expire. No claim depends on
 * them, since a gateway reads the log to its end before it checks or claims an ID.
 */
final class LogPolling {
    private static final Duration IDLE_AFTER = Duration.ofMinutes(10);
    private static final Duration IDLE_PERIOD = Duration.ofMinutes(1);

    private ClaimLog.Position latest = ClaimLog.Position.START;
    private Deadline idleFrom = Deadline.after(IDLE_AFTER);
    private Deadline nextIdlePoll = Deadline.after(Duration.ZERO);

    /** Returns whether to poll a log that has been read up to this position. If so, the poll counts as made. */
    boolean tryPoll(ClaimLog.Position read) {
        if (!read.equals(latest)) {
            latest = read;
            idleFrom = Deadline.after(IDLE_AFTER);
        }
        if (idleFrom.hasPassed() && !nextIdlePoll.hasPassed()) {
            return false;
        }
        nextIdlePoll = Deadline.after(IDLE_PERIOD);
        return true;
    }
}
