package io.shardgate.cluster.membership;

import static java.util.stream.Collectors.toSet;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.ShardRouting;
import io.shardgate.cluster.Topology;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.io.FileNameEscaper;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.Watcher;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the cluster's metadata in ZooKeeper. These are the znodes below the cluster's root:
 *
 * <pre>
 * /identity          the cluster's ID
 * /definition        the first shards and weights
 * /routing           the shards and weights with their changes; absent until the first change in format 2
 * /gateways/FOLDER   what each gateway may still deliver
 * /gateway-urls/FOLDER  where the other gateways call it
 * /drains/ID         ephemeral: a statement waits for the gateways to deliver what they have queued
 * /schema            every table; absent until the first DDL
 * /replicas/S-NAME   each replica's address, kept until the replica is dropped
 * /live/FOLDER       ephemeral: a process is alive, and has applied this version of the schema
 * /clocks/FOLDER     ephemeral: what a process's own clock showed at its last check
 * /shards/S          the shard's log and snapshot, which its nodes write
 * /leaders/S         the election of the replica that merges parts and trims the log
 * </pre>
 */
final class ClusterMetadataStore {
    private static final String IDENTITY = "/identity";
    private static final String DEFINITION = "/definition";
    private static final String ROUTING = "/routing";
    private static final String SCHEMA = "/schema";
    private static final String REPLICAS = "/replicas";
    private static final String LIVE = "/live";

    private static final VersionedJsonCodec<UUID> IDENTITY_FORMAT =
            new VersionedJsonCodec<>("The cluster's identity", 1, UUID.class);
    private static final VersionedJsonCodec<ClusterDefinition> DEFINITION_FORMAT =
            new VersionedJsonCodec<>("The cluster's definition", 1, ClusterDefinition.class);
    private static final VersionedJsonCodec<ShardRouting> ROUTING_FORMAT =
            new VersionedJsonCodec<>("The cluster's routing", 1, ShardRouting.class);
    private static final VersionedJsonCodec<Replica> REPLICA_FORMAT =
            new VersionedJsonCodec<>("A replica's registration", 1, Replica.class);
    private static final VersionedJsonCodec<LiveMember> LIVE_MEMBER_FORMAT =
            new VersionedJsonCodec<>("A sign of life", 1, LiveMember.class);

    /**
     * The content of a running process's ephemeral znode.
     *
     * @param schemaVersion the version that the process has applied
     * @param format the newest stored format that the process knows. A release that knows only format 1 leaves it 0.
     */
    record LiveMember(String member, long schemaVersion, int format) {
        static String ofGateway(UUID folder) {
            return "gateway " + folder;
        }
    }

    private final ZnodeStore znodes;

    ClusterMetadataStore(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    Optional<UUID> identity() {
        return znodes.read(IDENTITY).map(node -> IDENTITY_FORMAT.read(node.data()));
    }

    /** Creates the cluster unless another process has just done so, and returns its ID. */
    UUID createCluster() {
        znodes.ensurePath(REPLICAS);
        znodes.ensurePath(LIVE);
        znodes.commit(znodes.create(
                IDENTITY, IDENTITY_FORMAT.write(TimeAndRandom.current().newId())));
        return identity().orElseThrow();
    }

    /** Stores the first definition, unless there is one. */
    void define(ClusterDefinition definition) {
        if (!znodes.exists(DEFINITION, null)) {
            znodes.commit(znodes.create(DEFINITION, DEFINITION_FORMAT.write(definition)));
        }
    }

    /** Replaces the routing by compare-and-set. Returns false if the stored routing is no longer the expected one. */
    boolean replaceRouting(ShardRouting expected, ShardRouting next) {
        Optional<ZnodeStore.Znode> stored = znodes.read(ROUTING);
        return stored.map(node -> ROUTING_FORMAT.read(node.data()).equals(expected))
                        .orElse(true)
                && znodes.put(ROUTING, ROUTING_FORMAT.write(next), stored);
    }

    void register(Replica replica) {
        String path = pathOf(replica);
        boolean done = false;
        while (!done) {
            done = znodes.put(path, REPLICA_FORMAT.write(replica), znodes.read(path));
        }
    }

    void unregister(Replica replica) {
        znodes.commit(znodes.delete(pathOf(replica)));
    }

    /**
     * Writes the metadata into an empty ZooKeeper. Each shard's znode is created too, without a log, which keeps a new
     * replica from starting an empty log in place of the lost one.
     */
    void restore(Topology topology, byte[] schema) {
        znodes.ensurePath(REPLICAS);
        znodes.ensurePath(LIVE);
        List<Op> operations = new ArrayList<>();
        for (Replica replica : topology.replicas()) {
            znodes.ensurePath(CuratorZnodeStore.pathOfShard(replica.shard()));
            operations.add(znodes.create(pathOf(replica), REPLICA_FORMAT.write(replica)));
        }
        ShardRouting routing = topology.routing();
        if (routing != null) {
            operations.add(znodes.create(DEFINITION, DEFINITION_FORMAT.write(routing.definition())));
            if (!routing.equals(ShardRouting.of(routing.definition()))) {
                operations.add(znodes.create(ROUTING, ROUTING_FORMAT.write(routing)));
            }
        }
        operations.add(znodes.create(SCHEMA, schema));
        operations.add(znodes.create(IDENTITY, IDENTITY_FORMAT.write(topology.id())));
        znodes.commit(operations.toArray(Op[]::new));
    }

    void announceLive(UUID folder, LiveMember member) {
        znodes.putEphemeral(LIVE + "/" + folder, LIVE_MEMBER_FORMAT.write(member));
    }

    Topology topology(UUID id, Watcher watcher) {
        ShardRouting routing = znodes.watch(ROUTING, watcher)
                .map(node -> ROUTING_FORMAT.read(node.data()))
                .or(() -> znodes.watch(DEFINITION, watcher).map(ClusterMetadataStore::firstRouting))
                .orElse(null);
        List<Replica> replicas = znodes.children(REPLICAS, watcher).stream()
                .flatMap(name -> znodes.watch(REPLICAS + "/" + name, watcher).stream())
                .map(node -> REPLICA_FORMAT.read(node.data()))
                .sorted(Comparator.comparingInt(Replica::shard).thenComparing(Replica::name))
                .toList();
        return new Topology(id, routing, replicas);
    }

    /** Only release 0.1.0 overwrites the definition, and the znode's version is the only trace of that. */
    private static ShardRouting firstRouting(ZnodeStore.Znode stored) {
        ClusterDefinition definition = DEFINITION_FORMAT.read(stored.data());
        return stored.stat().getVersion() == 0 ? ShardRouting.of(definition) : ShardRouting.ofReplaced(definition);
    }

    Set<UUID> liveFolders(@Nullable Watcher watcher) {
        return znodes.children(LIVE, watcher).stream().map(UUID::fromString).collect(toSet());
    }

    Optional<LiveMember> liveMember(UUID folder, @Nullable Watcher watcher) {
        return znodes.watch(LIVE + "/" + folder, watcher).map(node -> LIVE_MEMBER_FORMAT.read(node.data()));
    }

    Optional<ZnodeStore.Znode> schema(Watcher watcher) {
        return znodes.watch(SCHEMA, watcher);
    }

    boolean replaceSchema(byte[] schema, Optional<ZnodeStore.Znode> expected) {
        return znodes.put(SCHEMA, schema, expected);
    }

    private static String pathOf(Replica replica) {
        return REPLICAS + "/" + replica.shard() + "-" + FileNameEscaper.escape(replica.name());
    }
}
