package io.shardgate.cluster.membership;

import io.shardgate.binary.FormatVersion;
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
import io.shardgate.schema.Schema;
import io.shardgate.schema.SchemaCodec;
import io.shardgate.store.Catalog;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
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
 * Keeps this process in the cluster and its view of it current.
 *
 * <p>The sign of life is given before the schema is read. So DDL either waits for this process, or was stored before
 * that read: a process that has no {@linkplain #outage() outage} has applied every DDL statement that has returned.
 */
public final class ClusterMembership implements ClusterView, AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterMembership.class);
    private static final Duration RETRY = Duration.ofSeconds(1);

    private final ZnodeStore znodes;
    private final ClusterMetadataStore store;
    private final GatewayRegistry gateways;
    private final LocalMetadataCopy copy;
    private final ClusterIdFile idFile;
    private final ClusterClock clock;
    private final UUID folder;
    private final BackgroundJob job;
    private final BackgroundJob clockChecks;
    private final Watcher watcher;
    private final List<Runnable> listeners = new CopyOnWriteArrayList<>();
    private final AtomicLong connectionChanges = new AtomicLong();
    private final CompletableFuture<Boolean> joined = new CompletableFuture<>();

    private volatile @Nullable MemberRole role;
    private volatile @Nullable Topology topology;
    private volatile Schema schema;
    private volatile Set<UUID> live = Set.of();
    private volatile List<String> notUpgraded = List.of();
    private volatile long refreshedOnConnection = -1;
    private volatile @Nullable ShardgateException failure;
    private long schemaZxid;

    public ClusterMembership(
            ZnodeStore znodes, Catalog catalog, ClusterClock clock, Path root, UUID folder, Scheduler scheduler)
            throws IOException {
        this.znodes = znodes;
        this.clock = clock;
        this.folder = folder;
        store = new ClusterMetadataStore(znodes);
        gateways = new GatewayRegistry(znodes);
        copy = new LocalMetadataCopy(catalog);
        idFile = new ClusterIdFile(root);
        Optional<LocalMetadataCopy.Contents> copied = copy.read();
        topology = copied.map(LocalMetadataCopy.Contents::topology).orElse(null);
        schema = copied.map(LocalMetadataCopy.Contents::schema).orElse(Schema.INITIAL);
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

    /** Waits for the first reading of the cluster, so that an older copy serves only when ZooKeeper cannot. */
    public void awaitJoined(Deadline deadline) {
        deadline.await(joined);
    }

    @Override
    public boolean hasJoined() {
        return joined.isDone();
    }

    /** Whether it has ever joined, so that it has a topology and a schema to work with. */
    public boolean knowsCluster() {
        return topology != null;
    }

    @Override
    public Schema schema() {
        topology();
        return schema;
    }

    @Override
    public Schema schemaAtLeast(long version) {
        if (schema.version() < version) {
            refresh();
        }
        if (schema.version() < version) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper has version " + schema.version()
                    + " of the schema, and version " + version + " is needed");
        }
        return schema;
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

    /** This process, if it is a node. */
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
            store.restore(topology(), SchemaCodec.encode(schema));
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
        return schema.isUpgraded() || notUpgraded.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "The cluster keeps format 1 until these run this release: " + String.join("; ", notUpgraded));
    }

    /** Why a restart while ZooKeeper is down would find an older schema or topology, if it would. */
    public Optional<String> unsavedCopyReason() {
        return copy.failure().map(cause -> "The copy of the schema and topology is out of date. " + cause.message());
    }

    /** For after a change that sets off no watch. */
    public void requestRefresh() {
        job.wake();
    }

    /** Replaces the routing, unless another gateway has changed it first, and takes up the outcome. */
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
    public void close() {
        job.close();
        clockChecks.close();
    }

    /** Reads everything anew, and returns the schema's node for a change to be based on. */
    synchronized Optional<ZnodeStore.Znode> refresh() {
        long connection = connectionChanges.get();
        MemberRole joinedAs = role;
        if (joinedAs == null) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("This process is still starting");
        }
        znodes.sync();
        UUID id = identify();
        idFile.keep(id);
        if (refreshedOnConnection != connection) {
            clock.check();
        }
        if (!hasJoined()) {
            announce(joinedAs);
        }
        signLife(joinedAs);
        Optional<ZnodeStore.Znode> schemaNode = store.schema(watcher);
        schemaNode.ifPresent(this::adoptSchema);
        Topology current = store.topology(id, watcher);
        if (joinedAs instanceof MemberRole.Node node
                && current.replicasOf(node.replica().shard()).stream()
                        .noneMatch(each -> each.name().equals(node.replica().name()))) {
            // It was dropped while it was out of touch. Peers could not fetch what it commits from now on.
            announce(joinedAs);
            current = store.topology(id, watcher);
        }
        live = store.liveFolders(watcher);
        if (!schema.isUpgraded()) {
            schemaNode = upgrade(schemaNode, current);
        }
        if (!current.equals(topology)) {
            copy.save(current);
            topology = current;
        }
        refreshedOnConnection = connection;
        signLife(joinedAs);
        if (!hasJoined()) {
            joined.complete(true);
            clockChecks.wake();
            ignoredDefinitionReason().ifPresent(LOG::error);
        }
        listeners.forEach(Runnable::run);
        return schemaNode;
    }

    /** Begins format 2 if every process knows it. One of an older release that comes later is refused by the schema. */
    private Optional<ZnodeStore.Znode> upgrade(Optional<ZnodeStore.Znode> schemaNode, Topology current) {
        notUpgraded = new FormatUpgrade(store, gateways).find(current.replicas(), live, watcher);
        if (!notUpgraded.isEmpty()) {
            return schemaNode;
        }
        if (store.replaceSchema(SchemaCodec.encode(schema.upgraded()), schemaNode)) {
            LOG.info("The cluster writes format {} from now on", FormatVersion.LATEST);
        }
        Optional<ZnodeStore.Znode> latest = store.schema(watcher);
        latest.ifPresent(this::adoptSchema);
        return latest;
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
            return copy.failure().isPresent() ? RETRY : BackgroundJob.UNTIL_WOKEN;
        } catch (ShardgateException problem) {
            refreshedOnConnection = -1;
            failure = problem;
            if (earlier == null || !earlier.message().equals(problem.message())) {
                LOG.warn(problem.message());
            }
            return RETRY;
        }
    }

    private synchronized void retryCopy() {
        copy.flush();
    }

    private Duration checkClock() {
        try {
            if (outage().isEmpty()) {
                clock.check();
            }
        } catch (ShardgateException unreachable) {
            LOG.debug("The clock goes unchecked for now", unreachable);
        }
        return ClusterClock.PERIOD;
    }

    /** An empty or foreign ZooKeeper proves nothing, so nothing is taken from it or written to it. */
    private UUID identify() {
        UUID known =
                Optional.ofNullable(topology).map(Topology::id).or(idFile::id).orElse(null);
        Optional<UUID> found = store.identity();
        if (known == null) {
            return found.orElseGet(store::createCluster);
        }
        if (!found.equals(Optional.of(known))) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("This data folder belongs to the cluster " + known
                    + ", and ZooKeeper "
                    + found.map(id -> "holds the cluster " + id).orElse("is empty")
                    + ". Check shardgate.zookeeper.connect"
                    + (found.isEmpty() ? "; if its data is gone for good, run SYSTEM RESTORE REPLICA" : ""));
        }
        return known;
    }

    private void announce(MemberRole joinedAs) {
        if (joinedAs instanceof MemberRole.Gateway gateway) {
            // Before the weights are read, so that no change of them can complete without this gateway.
            gateways.register(folder, gateway.name(), FormatVersion.LATEST);
            store.define(gateway.configured());
        } else if (joinedAs instanceof MemberRole.Node node) {
            store.register(node.replica());
        }
    }

    private void signLife(MemberRole joinedAs) {
        String member = joinedAs instanceof MemberRole.Node node
                ? node.replica().toString()
                : ClusterMetadataStore.LiveMember.ofGateway(folder);
        store.announceLive(folder, new ClusterMetadataStore.LiveMember(member, schema.version(), FormatVersion.LATEST));
    }

    private void adoptSchema(ZnodeStore.Znode node) {
        if (node.stat().getMzxid() == schemaZxid) {
            return;
        }
        Schema stored = SchemaCodec.decode(node.data(), schema);
        if (stored.version() < schema.version()) {
            throw ErrorCode.KEEPER_EXCEPTION.exception("ZooKeeper has gone back from version " + schema.version()
                    + " of the schema to version " + stored.version());
        }
        if (stored.version() > schema.version()) {
            copy.saveSchema(node.data());
            schema = stored;
        }
        schemaZxid = node.stat().getMzxid();
    }
}
