package io.shardgate.gateway.coordination;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ErrorKind;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.schema.DedupWindowLimits;
import io.shardgate.schema.DistributedViewEnds;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drives changes of the shard weights. It keeps this gateway's report in ZooKeeper current, proposes the weights that
 * the gateway is configured with, and takes each step of a change once every gateway is ready for it. Any gateway may
 * take a step, so no particular one needs to stay up.
 */
public final class WeightChangeCoordinator implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(WeightChangeCoordinator.class);
    private static final Duration IDLE_PERIOD = Duration.ofSeconds(1);
    private static final Duration CHANGE_PERIOD = Duration.ofMillis(200);

    private final ClusterMembership cluster;
    private final ClusterDefinition configured;
    private final QueueStore queues;
    private final EpochTracker epochs;
    private final GatewayRegistry registry;
    private final GatewayReporter reporter;
    private final Clock clock;
    private final BackgroundJob job;
    private final CompletableFuture<Boolean> firstSettled = new CompletableFuture<>();
    private volatile String waitReason = "";
    private volatile List<GatewayReport> reports = List.of();
    private boolean hasWithdrawn;

    public WeightChangeCoordinator(
            ClusterMembership cluster,
            UUID folder,
            MemberRole.Gateway role,
            QueueStore queues,
            EpochTracker epochs,
            GatewayRegistry registry,
            Clock clock,
            Scheduler scheduler) {
        this.cluster = cluster;
        this.queues = queues;
        this.epochs = epochs;
        this.registry = registry;
        this.clock = clock;
        configured = role.configured();
        reporter = new GatewayReporter(folder, role.name(), queues, epochs, registry, clock);
        job = new BackgroundJob("Reporting to the cluster", scheduler, this::step);
    }

    public void start() {
        cluster.onChangeExceptNewTables(job::wake);
    }

    /** Waits until no change of the weights is under way, so that a gateway that brings new ones starts with them. */
    public void awaitSettled(Deadline deadline) {
        deadline.await(firstSettled);
    }

    /** Describes what a change of the weights is waiting for, if one is under way. */
    public Optional<String> pendingChange() {
        return Optional.of(waitReason).filter(text -> !text.isEmpty());
    }

    /**
     * Describes the gateways that have been down for so long that the shards keep old block IDs for their queued rows.
     */
    public List<String> absentGateways() {
        long longAgo = clock.millis() - DedupWindowLimits.RETRY_TIME.toMillis();
        return reports.stream()
                .filter(report -> report.timeMillis() < longAgo && !cluster.isAlive(report.id()))
                .map(report -> "The " + report.describe() + " is down and may hold queued rows, so the shards keep all"
                        + " block IDs for up to 7 days. If it is gone for good, DELETE /api/v1/cluster/gateways/"
                        + report.id())
                .toList();
    }

    /**
     * Puts the latest weights in force without waiting for any gateway.
     *
     * @param lostShards shards that, while they are down, are not asked what they stored under earlier weights
     */
    public void forceWeights(Set<Integer> lostShards) {
        ShardRouting routing;
        ShardRouting forced;
        do {
            routing = cluster.topology().requireRouting();
            if (!routing.latest().shards().containsAll(lostShards)) {
                throw ErrorCode.INVALID_SHARD_ID.exception(
                        "The shards are " + routing.latest().shards() + ", not " + lostShards);
            }
            forced = routing.forced(clock.instant(), lostShards);
            if (forced.equals(routing)) {
                throw ErrorCode.BAD_ARGUMENTS
                        .exception("There is no change of the shard weights to force")
                        .withKind(ErrorKind.CONFLICT);
            }
        } while (!cluster.replaceRouting(routing, forced));
        waitReason = "";
        LOG.warn(
                "An operator forced {}, without the shards {}. A retry of what was not waited for is stored again",
                forced.definition(),
                lostShards);
    }

    /** Deletes the report of a gateway that is gone for good, so that nothing waits for its queues. Returns false if it had none. */
    public boolean forgetGateway(UUID gateway) {
        if (cluster.isAlive(gateway)) {
            throw ErrorCode.BAD_ARGUMENTS
                    .exception("Gateway " + gateway + " is alive. Retire it instead")
                    .withKind(ErrorKind.CONFLICT);
        }
        boolean hadReport = registry.remove(gateway);
        reports = registry.all();
        cluster.requestRefresh();
        return hadReport;
    }

    /**
     * Stops reporting, at shutdown. If the queues are empty it withdraws the report, so that nothing waits for this
     * gateway.
     */
    public void leave() {
        job.close();
        try {
            if (cluster.outage().isEmpty()) {
                reporter.withdraw();
            }
        } catch (ShardgateException unreachable) {
            LOG.warn("The cluster will wait for this gateway as if it had queued rows. {}", unreachable.message());
        }
    }

    @Override
    public void close() {
        job.close();
    }

    private Duration step() throws IOException {
        if (cluster.outage().isPresent()) {
            return IDLE_PERIOD;
        }
        try {
            ShardRouting routing = cluster.topology().requireRouting();
            // A report promises not to route by earlier weights, and that must hold after a restart too.
            return cluster.unsavedCopyReason().isPresent() ? IDLE_PERIOD : coordinate(routing);
        } catch (ShardgateException unreachable) {
            LOG.debug("The report waits for ZooKeeper", unreachable);
            return IDLE_PERIOD;
        }
    }

    private Duration coordinate(ShardRouting routing) throws IOException {
        hasWithdrawn = queues.isRetired() && (hasWithdrawn || reporter.withdraw());
        if ((!hasWithdrawn && reporter.report(routing)) || routing.isChanging()) {
            reports = registry.all();
        }
        ShardRouting wanted = routing.withProposal(configured).pruned(clock.instant());
        if (!wanted.equals(routing) && !cluster.schema().isFormat2()) {
            return waitFor(configured, "the upgrade to complete");
        }
        if (wanted.latest().shards().size() > 1 && routing.latest().shards().size() == 1) {
            Optional<ShardgateException> misplaced = DistributedViewEnds.misplacement(cluster.schema());
            if (misplaced.isPresent()) {
                return waitFor(
                        configured, "a view to be replaced. " + misplaced.get().message());
            }
        }
        if (!wanted.equals(routing)) {
            cluster.replaceRouting(routing, wanted);
            return Duration.ZERO;
        }
        if (!routing.isChanging()) {
            waitReason = "";
            firstSettled.complete(true);
            return IDLE_PERIOD;
        }
        // A gateway that has died since it was ready would stall the next step, in which rows are held back.
        List<String> laggards = reports.stream()
                .filter(report -> routing.waitsFor(report) || (routing.isSettled() && !cluster.isAlive(report.id())))
                .map(report -> report.describe()
                        + (cluster.isAlive(report.id())
                                ? " to finish its inserts and deliver its queued and parked rows"
                                : " to come back"))
                .toList();
        if (!laggards.isEmpty()) {
            return waitFor(
                    routing.latest(),
                    String.join(", and for ", laggards) + ". POST /api/v1/cluster/weights/force goes on without");
        }
        if (cluster.replaceRouting(routing, routing.advanced(clock.instant())) && !routing.isSettled()) {
            LOG.info("The cluster has settled on {}", routing.definition());
        }
        return Duration.ZERO;
    }

    private Duration waitFor(ClusterDefinition definition, String what) {
        waitReason = "The change to " + definition + " waits for " + what;
        epochs.setWaitReason(waitReason);
        return CHANGE_PERIOD;
    }
}
