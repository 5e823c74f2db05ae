package io.shardgate.gateway.clickhouse.mirror;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.catalog.ServerCatalog;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.standin.StandInSchema;
import io.shardgate.schema.Schema;
import io.shardgate.store.Catalog;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The {@link ClickHouseCatalog} that polls the servers. Each has a {@link ServerPoller} of its own, so one that hangs
 * delays no other. What a poller finds is merged, stored, and only then shown to inserts.
 */
public final class CatalogMirror implements ClickHouseCatalog, AutoCloseable {
    private static final Duration LOOK_TIMEOUT = Duration.ofSeconds(3);

    private final ServerAddresses addresses;
    private final ClickHouseClient client;
    private final Scheduler scheduler;
    private final Clock clock;
    private final MirrorCopy copy;
    private final StandInSchema standIns = new StandInSchema();
    private final Map<URI, ServerPoller> pollers = new ConcurrentHashMap<>();
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();

    private volatile MirrorState state;
    private volatile Set<URI> answering = Set.of();
    private volatile @Nullable MirrorSnapshot snapshot;
    private boolean isClosed;

    /** @param cluster a name in {@code system.clusters}, or an empty string if the URLs are the replicas of one shard */
    public CatalogMirror(
            List<URI> urls,
            String cluster,
            ClickHouseClient client,
            Catalog catalog,
            Scheduler scheduler,
            Clock clock) {
        addresses = new ServerAddresses(urls, cluster);
        this.client = client;
        this.scheduler = scheduler;
        this.clock = clock;
        copy = new MirrorCopy(catalog);
        state = copy.read().updated(addresses, clock.instant());
        snapshot = snapshotOf(state, Set.of());
    }

    /** Starts to poll, and waits a moment for the first answers. */
    public void start() {
        adjustPollers();
        refresh();
    }

    @Override
    public void refresh() {
        look(/* inFull= */ true);
    }

    @Override
    public Schema recheckedSchema() {
        look(/* inFull= */ false);
        return schema();
    }

    @Override
    public Schema schema() {
        return known().schema();
    }

    /** Versions are each gateway's own, so there is no later one to wait for. */
    @Override
    public Schema schemaAtLeast(long version) {
        return schema();
    }

    @Override
    public Topology topology() {
        return known().topology();
    }

    @Override
    public ShardRouting routingAtLeast(int epoch) {
        return topology().requireRouting();
    }

    @Override
    public ZoneId timeZone() {
        return known().zone();
    }

    @Override
    public Optional<ServerCatalog> serverOf(Replica replica) {
        return Optional.ofNullable(snapshot).map(known -> known.catalogs().get(replica.folder()));
    }

    @Override
    public boolean isAlive(UUID folder) {
        MirrorSnapshot known = snapshot;
        return known != null && known.live().contains(folder);
    }

    @Override
    public boolean hasJoined() {
        return snapshot != null;
    }

    @Override
    public Optional<ShardgateException> outage() {
        return answering.isEmpty() || snapshot == null ? Optional.of(unavailable()) : copy.failure();
    }

    @Override
    public List<String> problems() {
        List<String> problems = new ArrayList<>();
        new TreeMap<>(pollers).values().forEach(poller -> poller.failure().ifPresent(problems::add));
        state.servers().forEach((url, server) -> {
            if (!server.hasTokens()) {
                problems.add("ClickHouse at " + url + " is " + server.version() + ", and the gateway needs 22.2");
            }
            if (!addresses.cluster().isEmpty() && addresses.hostsIn(server).isEmpty()) {
                problems.add("ClickHouse at " + url + " has no cluster " + addresses.cluster()
                        + " with a weight in system.clusters. Check shardgate.clickhouse.cluster");
            }
        });
        Stream.ofNullable(snapshot)
                .flatMap(known -> known.topology().replicas().stream())
                .filter(replica -> replica.url().isEmpty())
                .forEach(replica -> problems.add(
                        "No server has said that it is " + replica + ". List it in shardgate.clickhouse.urls"));
        copy.failure().ifPresent(failure -> problems.add(failure.message()));
        return problems;
    }

    @Override
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        pollers.values().forEach(ServerPoller::close);
    }

    /** Has every server looked at, also those that the first answers reveal. It waits for none that is known to be down. */
    private void look(boolean inFull) {
        Deadline deadline = Deadline.after(LOOK_TIMEOUT);
        Map<ServerPoller, Long> looks = new HashMap<>();
        while (!looks.keySet().containsAll(pollers.values())) {
            pollers.values().forEach(poller -> looks.computeIfAbsent(poller, each -> each.look(inFull)));
            looks.forEach((poller, look) -> {
                if (poller.failure().isEmpty() || snapshot == null) {
                    poller.await(look, deadline);
                }
            });
        }
    }

    private void onLook(URI server, @Nullable ServerCatalog catalog) {
        if (merge(server, catalog)) {
            listeners.forEach(Runnable::run);
        }
    }

    /** Returns whether anything has changed. */
    private synchronized boolean merge(URI server, @Nullable ServerCatalog catalog) {
        ServerPoller poller = pollers.get(server);
        if (isClosed || poller == null) {
            return false;
        }
        Set<URI> live = new HashSet<>(answering);
        live.retainAll(pollers.keySet());
        live.remove(server);
        if (poller.isAlive()) {
            live.add(server);
        }
        MirrorState next = state.updated(addresses, clock.instant());
        if (catalog != null && !catalog.equals(next.servers().get(server.toString()))) {
            next = next.with(server, catalog, addresses, live, clock.instant());
        }
        boolean isNew = !next.equals(state);
        if (!isNew && live.equals(answering) && copy.failure().isEmpty()) {
            return false;
        }
        MirrorSnapshot nextSnapshot = snapshotOf(next, live);
        if (isNew || copy.failure().isPresent()) {
            copy.write(next);
        }
        state = next;
        answering = live;
        snapshot = nextSnapshot;
        adjustPollers().forEach(added -> added.look(/* inFull= */ true));
        return true;
    }

    private @Nullable MirrorSnapshot snapshotOf(MirrorState from, Set<URI> live) {
        return from.routing() == null ? null : MirrorSnapshot.of(from, addresses, live, standIns);
    }

    /** Returns the new pollers, which are idle until they are asked to look. */
    private synchronized List<ServerPoller> adjustPollers() {
        List<ServerPoller> added = new ArrayList<>();
        Set<URI> wanted = addresses.serversToAsk(state.hosts(), state.servers());
        for (URI server : Set.copyOf(pollers.keySet())) {
            if (!wanted.contains(server)) {
                requireNonNull(pollers.remove(server)).close();
            }
        }
        for (URI server : wanted) {
            if (!pollers.containsKey(server)) {
                CatalogReader reader = new CatalogReader(client, server, addresses.cluster());
                ServerPoller poller = new ServerPoller(server, reader, scheduler, this::onLook);
                pollers.put(server, poller);
                added.add(poller);
            }
        }
        return added;
    }

    private MirrorSnapshot known() {
        MirrorSnapshot known = snapshot;
        if (known == null) {
            throw unavailable();
        }
        return known;
    }

    private ShardgateException unavailable() {
        String what = snapshot == null ? "The gateway has not read ClickHouse's cluster yet" : "No server answers";
        return ErrorCode.NETWORK_ERROR.exception(
                Stream.concat(Stream.of(what), problems().stream()).collect(joining(". ")));
    }
}
