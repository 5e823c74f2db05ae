package io.shardgate.node.ingest;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.read.LocalTableSource;
import io.shardgate.node.state.FencedCommitter;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.Population;
import io.shardgate.node.store.TableStore;
import io.shardgate.query.QueryEngine;
import io.shardgate.query.context.QueryContext;
import io.shardgate.query.context.Relation;
import io.shardgate.schema.Schema;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out the {@link Population}s of one store, one at a time. The statement that creates a view asks one replica
 * of each shard to. The leader also looks for them by itself, so that one is finished after any crash or outage.
 */
public final class ViewPopulator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ViewPopulator.class);
    private static final Duration PERIOD = Duration.ofSeconds(2);
    private static final Duration FAILURE_BACKOFF = Duration.ofMinutes(1);

    /** The query must end before its first parts have been uncommitted for so long that they count as orphans. */
    private static final Settings SETTINGS = StatementSettings.DEFAULTS.with(
            Map.of(SelectSettings.MAX_EXECUTION_TIME.name(), "3000", SelectSettings.MAX_BLOCK_SIZE.name(), "1048576"));

    private final TableStore store;
    private final IngestService ingest;
    private final LocalTableSource reads;
    private final QueryEngine engine;
    private final FencedCommitter committer;
    private final BackgroundJob job;
    private boolean isBusy;
    private volatile boolean isClosing;

    public ViewPopulator(
            TableStore store, IngestService ingest, LocalTableSource reads, QueryEngine engine, Scheduler scheduler) {
        this.store = store;
        this.ingest = ingest;
        this.reads = reads;
        this.engine = engine;
        committer = store.newCommitter("populations");
        job = new BackgroundJob("Populating views of the " + store.name() + " tables", scheduler, this::step);
    }

    public void start() {
        job.wake();
    }

    /** Returns once the view has its source's older rows, or at once if the source is not in this store. */
    public void populate(TableName view) throws IOException {
        if (find(view, store.cluster().schema()).isEmpty()) {
            return;
        }
        synchronized (this) {
            Deadline.NEVER.await(this, () -> !isBusy);
            isBusy = true;
        }
        try {
            while (attempt(view)) {
                LOG.debug("Checking whether {} is populated", view);
            }
        } catch (ShardgateException failure) {
            boolean isPastLimit =
                    failure.code() == ErrorCode.TIMEOUT_EXCEEDED || failure.code() == ErrorCode.MEMORY_LIMIT_EXCEEDED;
            throw (isPastLimit ? failure.withKind(ErrorKind.INVALID) : failure)
                    .withMessage("Populating " + view + " failed: " + failure.message());
        } finally {
            synchronized (this) {
                isBusy = false;
                notifyAll();
            }
        }
    }

    @Override
    public void close() {
        isClosing = true;
        job.close();
    }

    private Duration step() {
        if (!store.cluster().hasJoined()
                || !store.peers().isLeader()
                || store.whyReadOnly().isPresent()) {
            return PERIOD;
        }
        Duration pause = PERIOD;
        for (Population population : Population.allIn(store.cluster().schema())) {
            try {
                if (store.stateMachine().read(population::isPendingIn)) {
                    populate(population.view().name());
                }
            } catch (IOException | RuntimeException thrown) {
                ShardgateException failure = ShardgateException.of(thrown);
                LOG.warn("{}. It will be tried again until the view is dropped", failure.message());
                pause = failure.isTransient() ? pause : FAILURE_BACKOFF;
            }
        }
        return pause;
    }

    private Optional<Population> find(TableName view, Schema schema) {
        boolean isShared = !store.peers().equals(PeerReplicas.NONE);
        return Population.allIn(schema).stream()
                .filter(each -> each.view().name().equals(view) && schema.isReplicated(each.source()) == isShared)
                .findFirst();
    }

    /** Tries to populate the view, and returns whether there was anything to do. */
    private boolean attempt(TableName view) throws IOException {
        TableWritePreparer preparer = ingest.preparerFor(store.cluster().schema());
        Population population = find(view, preparer.schema()).orElse(null);
        if (population == null) {
            return false;
        }
        // After this, every insert must feed the view.
        store.enterSchemaVersion(population.version());
        if (!store.stateMachine().read(population::isPendingIn)) {
            return false;
        }
        Instant now = Instant.EPOCH.plus(store.stateMachine().now(), ChronoUnit.MICROS);
        List<Runnable> releases = new ArrayList<>();
        try (PopulationCommit commit = new PopulationCommit(store, committer, preparer, population, now)) {
            Relation olderRows = Relation.of(
                    population.source(),
                    () -> reads.openParts(store, population.source(), population::covers, releases::add));
            QueryContext context = new QueryContext(Schema.DEFAULT_DATABASE, SETTINGS, now, name -> olderRows);
            try (BlockSource result = engine.run(population.view().select(), context.forView())) {
                for (Block block = result.next(); block != null; block = result.next()) {
                    if (isClosing) {
                        throw ErrorCode.NETWORK_ERROR.exception("The node is shutting down");
                    }
                    Schema latest = store.cluster().schema();
                    if (!store.stateMachine().read(state -> commit.isWantedIn(state, latest))) {
                        return true;
                    }
                    commit.add(block);
                }
            }
            commit.commit();
            return true;
        } finally {
            releases.forEach(Runnable::run);
        }
    }
}
