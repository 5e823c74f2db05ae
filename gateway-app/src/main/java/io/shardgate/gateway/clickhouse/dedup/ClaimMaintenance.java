package io.shardgate.gateway.clickhouse.dedup;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimRegistry;
import io.shardgate.gateway.clickhouse.dedup.claims.TableClaims;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Follows the other gateways' claims, and keeps the logs and this gateway's index bounded. The index keeps, for up to 7
 * days, every ID from an hour before the table's oldest queued insert, and at least as many IDs as the table's window.
 *
 * <p>A window's count is only a minimum here. In ClickHouse it counts batches, and each may have thousands of IDs.
 */
public final class ClaimMaintenance implements AutoCloseable {
    private static final Duration FOLLOW_PERIOD = Duration.ofSeconds(2);
    private static final Duration SWEEP_PERIOD = Duration.ofMinutes(1);
    private static final Duration MAX_AGE = Duration.ofSeconds(DedupWindowLimits.DEFAULT.seconds());

    private final ClaimRegistry registry;
    private final Needs needs;
    private final Clock clock;
    private final BackgroundJob following;
    private final BackgroundJob sweeping;
    private boolean hasStarted;

    /** What decides how long a table's IDs are kept. */
    public interface Needs {
        /** When the oldest insert that this gateway may still send to the table was accepted. */
        Optional<Instant> oldestQueued(TableName table) throws IOException;

        /** How many IDs to keep however old they are, for all shards together. */
        long minIds(TableName table);
    }

    public ClaimMaintenance(ClaimRegistry registry, Needs needs, Clock clock, Scheduler scheduler) {
        this.registry = registry;
        this.needs = needs;
        this.clock = clock;
        following = new BackgroundJob("Following the other gateways' block IDs", scheduler, this::follow);
        sweeping = new BackgroundJob("Forgetting block IDs", scheduler, this::sweep);
    }

    public void start() {
        following.wake();
        sweeping.wake();
    }

    /** The tables for which a retry through this gateway may now pass, because it lacks other gateways' recent IDs. */
    public List<String> problems() {
        Instant needed = clock.instant().minus(DedupWindowLimits.RETRY_TIME);
        return registry.opened().entrySet().stream()
                .filter(table -> table.getValue().missedUntil().isAfter(needed))
                .map(table -> "This gateway lacks block IDs of " + table.getKey() + " from before "
                        + table.getValue().missedUntil() + ", so it would store a retry of those inserts again."
                        + " Raise shardgate.clickhouse.dedup.log-size")
                .toList();
    }

    @Override
    public void close() {
        following.close();
        sweeping.close();
    }

    private Duration follow() {
        unlessUnavailable(registry::openShared);
        registry.opened().values().forEach(claims -> unlessUnavailable(claims::followAndTrim));
        return FOLLOW_PERIOD;
    }

    /** An outage of ZooKeeper is reported elsewhere, and the next round makes up for it. */
    private static void unlessUnavailable(Runnable step) {
        try {
            step.run();
        } catch (ShardgateException failure) {
            if (!failure.isTransient()) {
                throw failure;
            }
        }
    }

    private Duration sweep() throws IOException {
        if (!hasStarted) {
            // The first round waits until the queues have their destinations and ClickHouse's tables are known.
            hasStarted = true;
            return SWEEP_PERIOD;
        }
        registry.openStored();
        for (Map.Entry<TableName, TableClaims> table : registry.opened().entrySet()) {
            Instant now = clock.instant();
            Instant oldestTry =
                    needs.oldestQueued(table.getKey()).filter(now::isAfter).orElse(now);
            long minIds = needs.minIds(table.getKey());
            while (table.getValue()
                    .forgetOldest(now.minus(MAX_AGE), oldestTry.minus(DedupWindowLimits.RETRY_TIME), minIds)) {
                // Each claim is forgotten under a lock of its own, so that sending goes on in between.
            }
        }
        return SWEEP_PERIOD;
    }
}
