package io.shardgate.cluster.membership;

import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.schema.EncodedSchema;
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.store.Catalog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers this process in ZooKeeper, and keeps its {@link ClusterView} up to date.
 *
 * <p>The process announces that it is alive before it reads the schema. So a DDL statement either waits for this process
 * or was stored before that read, and a process without an {@linkplain #outage() outage} has applied every statement
 * that has returned.
 */
public final class ClusterMembership implements ClusterView, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterMembership.class);
    private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

    private final ZnodeStore znodes;
    private final ClusterMetadataStore store;
    private final MemberRegistration registration;
    private final SchemaFollower schema;
    private final FormatUpgrade upgrade;
    private final TypeCheckOwners typeChecks;
    private final LocalMetadataCopy copy;
    private final ClusterIdFile idFile;
    private final ClusterClock clock;
    private final LastKnownTime lastKnownTime;
    private final BackgroundJob job;
    private final BackgroundJob clockChecks;
    private final Watcher watcher;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final ChangeCounter otherChanges = new ChangeCounter();
    private final AtomicLong connectionChanges = new AtomicLong();
    private final CompletableFuture<Boolean> joined = new CompletableFuture<>();

    private volatile @Nullable MemberRole role;
    private volatile @Nullable Topology topology;
    private volatile Set<UUID> live = Set.of();
    private volatile long refreshedOnConnection = -1;
    private volatile @Nullable ShardgateException failure;

    public ClusterMembership(
            ZnodeStore znodes, Catalog catalog, ClusterClock clock, Path root, UUID folder, Scheduler scheduler)
            throws IOException {
        this.znodes = znodes;
        this.clock = clock;
        store = new ClusterMetadataStore(znodes);
        GatewayRegistry gateways = new GatewayRegistry(znodes);
        registration = new MemberRegistration(store, gateways, folder);
        copy = new LocalMetadataCopy(catalog);
        lastKnownTime = new LastKnownTime(catalog, clock);
        lastKnownTime.restore();
        idFile = new ClusterIdFile(root);
        Optional<LocalMetadataCopy.Contents> copied = copy.read();
        topology = copied.map(LocalMetadataCopy.Contents::topology).orElse(null);
        schema = new SchemaFollower(
                store, copy, copied.map(LocalMetadataCopy.Contents::schema).orElse(Schema.INITIAL));
        upgrade = new FormatUpgrade(store, gateways, schema);
        typeChecks = new TypeCheckOwners(store, schema, folder);
        job = new BackgroundJob("Following the cluster", scheduler, this::follow);
        clockChecks = new BackgroundJob("Checking the clock", scheduler, this::checkClock);
        watcher = event -> job.wake();
    }

    public void join(MemberRole joiningAs) {
        role = joiningAs;
        znodes.onConnectionChange(() -> {
            connectionChanges.incrementAndGet();
            job.wake();
        });
        job.wake();
    }

    /** Waits for the first read of ZooKeeper, so that the local copy is used only if ZooKeeper cannot be reached. */
    public void awaitJoined(Deadline deadline) {
        deadline.await(joined);
    }

    @Override
    public boolean hasJoined() {
        return joined.isDone();
    }

    @Override
    public Optional<String> clockDoubt() {
        return clock.doubt();
    }

    /** Whether the process has a topology and a schema, from ZooKeeper or from its local copy. */
    public boolean knowsCluster() {
        return topology != null;
    }

    @Override
    public Schema schema() {
        topology();
        return schema.current();
    }

    @Override
    public Schema schemaAtLeast(long version) {
        if (schema.current().version() < version) {
            refresh();
        }
        if (schema.current().version() < version) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper has version "
                    + schema.current().version() + " of the schema, and version " + version + " is needed");
        }
        return schema.current();
    }

    @Override
    public Topology topology() {
        Topology known = topology;
        if (known == null) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("This process has not joined its cluster yet. "
                    + outage().map(ShardgateException::message).orElse("Try again"));
        }
        return known;
    }

    @Override
    public ShardRouting routingAtLeast(int epoch) {
        ShardRouting known = topology().routing();
        if (known == null || known.epoch() < epoch) {
            refresh();
        }
        ShardRouting routing = topology().requireRouting();
        if (routing.epoch() < epoch) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper has epoch " + routing.epoch()
                    + " of the shard weights, and epoch " + epoch + " is needed");
        }
        return routing;
    }

    @Override
    public boolean isAlive(UUID member) {
        return live.contains(member);
    }

    @Override
    public Optional<ShardgateException> outage() {
        if (znodes.isConnected() && refreshedOnConnection == connectionChanges.get()) {
            return Optional.empty();
        }
        ShardgateException last = failure;
        return Optional.of(last == null ? znodes.unreachable() : last);
    }

    /** This process's replica, if it is a node. */
    public Optional<Replica> self() {
        return role instanceof MemberRole.Node node ? Optional.of(node.replica()) : Optional.empty();
    }

    public void unregister(Replica replica) {
        store.unregister(replica);
        refresh();
    }

    /** If ZooKeeper has lost the cluster, writes this process's copy of its definition, replicas and schema there. */
    public synchronized void restore() {
        znodes.sync();
        if (store.identity().isEmpty()) {
            store.restore(topology(), SchemaCodec.encode(schema.current()));
        }
        refresh();
    }

    /** Why the definition in this gateway's configuration is not the one in force. */
    public Optional<String> ignoredDefinitionReason() {
        Topology known = topology;
        return role instanceof MemberRole.Gateway gateway && known != null && known.routing() != null
                ? gateway.configured().reasonToIgnore(known.routing().latest())
                : Optional.empty();
    }

    /** Why the cluster still writes format 1, if it does. */
    public Optional<String> pendingUpgradeReason() {
        return upgrade.pendingReason();
    }

    /** Why a restart while ZooKeeper is down would find an older schema or topology, if it would. */
    public Optional<String> unsavedCopyReason() {
        return copy.failure().map(cause -> "The copy of the schema and topology is out of date. " + cause.message());
    }

    /** Schedules a refresh, for a change that triggers none of the watches. */
    public void requestRefresh() {
        job.wake();
    }

    /** Replaces the routing unless another gateway has changed it first, and refreshes this view in either case. */
    public boolean replaceRouting(ShardRouting expected, ShardRouting next) {
        boolean isReplaced = store.replaceRouting(expected, next);
        refresh();
        return isReplaced;
    }

    @Override
    public void onChange(Runnable listener) {
        listeners.add(listener);
    }

    @Override
    public void onChangeExceptNewTables(Runnable listener) {
        AtomicLong seen = new AtomicLong(-1);
        onChange(() -> {
            long count = otherChanges.count();
            if (seen.getAndSet(count) != count) {
                listener.run();
            }
        });
    }

    @Override
    public void close() {
        job.close();
        clockChecks.close();
    }

    Instant now() {
        return clock.instant();
    }

    EncodedSchema encodedSchema() {
        return schema.encoded();
    }

    TypeCheckOwners typeChecks() {
        return typeChecks;
    }

    /** Reads all metadata again and sets the watches. Returns the schema's znode, on which DDL can base its change. */
    synchronized Optional<ZnodeStore.Znode> refresh() {
        long connection = connectionChanges.get();
        MemberRole joinedAs = role;
        if (joinedAs == null) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("This process is still starting");
        }
        znodes.sync();
        UUID id = idFile.verify(store, topology);
        if (refreshedOnConnection != connection) {
            clock.check(OptionalInt.empty());
        }
        if (!hasJoined()) {
            registration.register(joinedAs);
        }
        registration.announceLive(joinedAs, schema.current().version());
        Optional<ZnodeStore.Znode> schemaNode = schema.refresh(watcher);
        Topology current = store.topology(id, watcher);
        if (MemberRegistration.isDropped(joinedAs, current)) {
            // The replica was dropped while it was disconnected. Unless it registers again, its peers cannot fetch the
            // parts that it commits.
            registration.register(joinedAs);
            current = store.topology(id, watcher);
        }
        live = store.liveFolders(watcher);
        schemaNode = upgrade.attempt(schemaNode, current.replicas(), live, watcher);
        schemaNode = typeChecks.endAbandoned(schemaNode, live, watcher);
        if (!current.equals(topology)) {
            copy.save(current);
            topology = current;
        }
        refreshedOnConnection = connection;
        registration.announceLive(joinedAs, schema.current().version());
        if (!hasJoined()) {
            joined.complete(true);
            ignoredDefinitionReason().ifPresent(LOG::error);
        }
        if (clock.doubt().isPresent()) {
            // A process that has just joined may be the one whose clock was lacking.
            clockChecks.wake();
        }
        otherChanges.observe(connection, current, live, schema.current());
        listeners.forEach(Runnable::run);
        return schemaNode;
    }

    private Duration follow() {
        ShardgateException earlier = failure;
        try {
            retryCopy();
            refresh();
            failure = null;
            if (earlier != null) {
                LOG.info("In touch with the cluster through ZooKeeper");
            }
            return copy.failure().isPresent() ? RETRY_DELAY : BackgroundJob.UNTIL_WOKEN;
        } catch (ShardgateException problem) {
            refreshedOnConnection = -1;
            otherChanges.forget();
            failure = problem;
            if (earlier == null || !earlier.message().equals(problem.message())) {
                LOG.warn(problem.message());
            }
            return RETRY_DELAY;
        }
    }

    private synchronized void retryCopy() {
        copy.flush();
    }

    private Duration checkClock() {
        try {
            if (outage().isEmpty()) {
                clock.check(OptionalInt.of(topology().replicas().size()));
                lastKnownTime.saveIfDue();
            }
        } catch (ShardgateException unreachable) {
            LOG.debug("The clock goes unchecked for now", unreachable);
        }
        return ClusterClock.PERIOD;
    }
}
