package io.shardgate.cluster.membership;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import io.shardgate.cluster.GatewayDrain;
import io.shardgate.cluster.GatewayReport;
import io.shardgate.cluster.membership.ClusterMetadataStore.LiveMember;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.FormerNames;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.schema.Table;
import io.shardgate.schema.ViewGraph;
import io.shardgate.schema.ViewWithTarget;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drains the gateways by opening a {@link DrainRequest}, which they all watch. A gateway looks at its queues only after
 * it has seen the request, so its answer covers every row that it had acknowledged before.
 *
 * <p>The drain waits for each gateway that is alive. One that is down has a {@link GatewayReport} unless it left with
 * empty queues, and then the drain fails.
 */
public final class ZooKeeperGatewayDrain implements GatewayDrain {
    private static final Logger LOG = LoggerFactory.getLogger(ZooKeeperGatewayDrain.class);

    /** A gateway answers at its first failed send, so only a very long queue takes this long. */
    private static final Duration TIMEOUT = Duration.ofMinutes(10);

    private final ClusterMembership membership;
    private final ClusterMetadataStore store;
    private final GatewayRegistry registry;
    private final DrainRequests requests;
    private final Watcher watcher = event -> onChange();

    /** The finished requests that could not be closed yet, because ZooKeeper was out of reach. */
    private final Queue<UUID> finished = new ConcurrentLinkedQueue<>();

    private long changes;

    public ZooKeeperGatewayDrain(ClusterMembership membership, ZnodeStore znodes) {
        this.membership = membership;
        store = new ClusterMetadataStore(znodes);
        registry = new GatewayRegistry(znodes);
        requests = new DrainRequests(znodes);
        membership.onChange(this::onChange);
    }

    @Override
    public void drain(Collection<TableName> tables) {
        run(tables, false);
    }

    @Override
    public void drainAndErase(Collection<TableName> tables) {
        run(tables, true);
    }

    private void run(Collection<TableName> tables, boolean erases) {
        membership.refresh();
        Schema schema = membership.schema();
        if (!schema.isFormat2()) {
            throw ErrorCode.SUPPORT_IS_DISABLED.exception("This statement cannot run until every process has been"
                    + " upgraded. /actuator/health names the processes that the cluster waits for");
        }
        DrainRequest request =
                new DrainRequest(TimeAndRandom.current().newId(), queuedNamesOf(tables, schema), erases, List.of());
        if (request.tables().isEmpty()) {
            return;
        }
        List<String> failures;
        try {
            requests.open(request);
            failures = awaitAnswers(request.id());
        } finally {
            close(request.id());
        }
        if (!failures.isEmpty()) {
            throw ErrorCode.UNFINISHED.exception("Acknowledged rows of "
                    + String.join(", ", tables.stream().map(TableName::toString).toList()) + " may not be stored yet. "
                    + String.join(". ", failures));
        }
    }

    /** The names of the local tables from which rows reach these tables. */
    private static List<TableName> queuedNamesOf(Collection<TableName> tables, Schema schema) {
        Set<TableName> storing = tables.stream()
                .map(schema::localNameOf)
                .map(name -> schema.tables().get(name) instanceof ViewWithTarget view ? view.target() : name)
                .map(schema::localNameOf)
                .collect(toSet());
        ViewGraph views = new ViewGraph(schema);
        return schema.all(LocalTable.class).stream()
                .map(Table::name)
                .filter(name -> !Collections.disjoint(views.reachedFrom(name), storing))
                .flatMap(new FormerNames(schema)::allNamesOf)
                .distinct()
                .toList();
    }

    /** Returns the failures, once every gateway has answered or cannot. */
    private List<String> awaitAnswers(UUID id) {
        Deadline deadline = Deadline.after(TIMEOUT);
        Map<UUID, String> awaited = gateways();
        List<String> failures = new ArrayList<>();
        while (true) {
            long seen = changesSoFar();
            Set<UUID> live = store.liveFolders(null);
            DrainRequest request = requests.watch(id, watcher)
                    .orElseThrow(() -> ErrorCode.KEEPER_EXCEPTION.exception(
                            "The ZooKeeper session ended while the gateways delivered their queued rows"));
            for (UUID gateway : List.copyOf(awaited.keySet())) {
                Optional<DrainRequest.Answer> answer = request.answerOf(gateway);
                if (answer.isPresent()) {
                    String name = awaited.remove(gateway);
                    answer.get().failures().forEach(cause -> failures.add("At " + name + ", " + cause));
                } else if (!live.contains(gateway)) {
                    awaited.remove(gateway);
                    registry.find(gateway).ifPresent(report -> failures.add(isDown(report)));
                }
            }
            if (awaited.isEmpty() || !failures.isEmpty()) {
                return failures;
            }
            if (!awaitChange(seen, deadline)) {
                return awaited.values().stream()
                        .map(name -> "The " + name + " has not delivered them within " + TIMEOUT.toMinutes()
                                + " minutes. See its system.distribution_queue")
                        .toList();
            }
        }
    }

    /** The time tells an operator whether the gateway is only restarting, or has been forgotten. */
    private static String isDown(GatewayReport report) {
        return "The " + report.describe() + " is down and may hold queued rows."
                + (report.timeMillis() == 0
                        ? ""
                        : " It last reported at "
                                + Instant.ofEpochMilli(report.timeMillis()).truncatedTo(ChronoUnit.SECONDS) + ".")
                + " Repeat the statement once it runs again. If its disk is gone for good, give it up with DELETE"
                + " /api/v1/cluster/gateways/" + report.id() + " at another gateway";
    }

    /** Names the gateways by their IDs. One that has just come out of retirement is alive, but has no report yet. */
    private Map<UUID, String> gateways() {
        Map<UUID, String> gateways =
                new TreeMap<>(registry.all().stream().collect(toMap(GatewayReport::id, GatewayReport::describe)));
        for (UUID folder : store.liveFolders(null)) {
            if (!gateways.containsKey(folder)) {
                store.liveMember(folder, null)
                        .map(LiveMember::member)
                        .filter(LiveMember.ofGateway(folder)::equals)
                        .ifPresent(name -> gateways.put(folder, name));
            }
        }
        return gateways;
    }

    private void close(UUID id) {
        finished.add(id);
        try {
            for (UUID each : List.copyOf(finished)) {
                requests.close(each);
                finished.remove(each);
            }
        } catch (ShardgateException unreachable) {
            LOG.debug("The request stays open until the next drain, or the end of the session", unreachable);
        }
    }

    private synchronized long changesSoFar() {
        return changes;
    }

    private synchronized boolean awaitChange(long seen, Deadline deadline) {
        return deadline.await(this, () -> changes != seen);
    }

    private synchronized void onChange() {
        changes++;
        notifyAll();
    }
}
