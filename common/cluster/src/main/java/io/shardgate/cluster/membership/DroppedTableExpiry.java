package io.shardgate.cluster.membership;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.Schema;
import io.shardgate.schema.history.SchemaHistory;
import java.time.Clock;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Removes dropped tables from the schema once their hour has passed, after which the nodes delete their files. Every
 * process runs this job. It goes by the cluster's time, and only while that is not in doubt, so one wrong clock removes
 * nothing early.
 */
public final class DroppedTableExpiry implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(DroppedTableExpiry.class);

    /** Tables that fall due within one period go together, in one version of the schema. */
    private static final Duration PERIOD = Duration.ofSeconds(10);

    private final ClusterView cluster;
    private final DdlExecutor ddl;
    private final Clock clock;
    private final BackgroundJob job;

    public DroppedTableExpiry(ClusterView cluster, DdlExecutor ddl, Clock clock, Scheduler scheduler) {
        this.cluster = cluster;
        this.ddl = ddl;
        this.clock = clock;
        job = new BackgroundJob("Removing dropped tables", scheduler, this::step);
    }

    public void start() {
        job.wake();
    }

    @Override
    public void close() {
        job.close();
    }

    private Duration step() {
        try {
            if (cluster.outage().isEmpty()
                    && cluster.clockDoubt().isEmpty()
                    && cluster.schema()
                            .history()
                            .nextExpiry()
                            .filter(due -> !due.isAfter(clock.instant()))
                            .isPresent()) {
                ddl.store(this::withoutExpired);
            }
        } catch (ShardgateException unreachable) {
            LOG.debug("The dropped tables stay for now", unreachable);
        }
        return PERIOD;
    }

    private Schema withoutExpired(Schema schema) {
        SchemaHistory kept = schema.history().withoutExpired(clock.instant());
        return kept.equals(schema.history()) ? schema : schema.nextVersion().withHistory(kept);
    }
}
