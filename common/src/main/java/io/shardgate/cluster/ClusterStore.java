package io.shardgate.cluster;

import static java.util.stream.Collectors.toSet;

import io.shardgate.binary.JsonDocument;
import io.shardgate.disk.FileNames;
import io.shardgate.work.Surroundings;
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
 * The cluster's nodes in ZooKeeper.
 *
 * <pre>
 * /identity          the cluster's ID
 * /definition        the first shards and weights
 * /routing           the same with their changes; absent until the first change in format 2
 * /gateways/FOLDER   what each gateway may still deliver
 * /schema            every table; absent until the first DDL
 * /replicas/S-NAME   each replica's address, for good
 * /live/FOLDER       ephemeral: a process is alive, and has applied this version of the schema
 * /clocks/FOLDER     ephemeral: what a process's own clock showed when it last checked it
 * /shards/S          the shard's log and snapshot, which its nodes keep
 * /leaders/S         the election of the replica that merges and trims
 * </pre>
 */
final class ClusterStore {
    private static final String IDENTITY = "/identity";
    private static final String DEFINITION = "/definition";
    private static final String ROUTING = "/routing";
    private static final String SCHEMA = "/schema";
    private static final String REPLICAS = "/replicas";
    private static final String LIVE = "/live";

    private static final JsonDocument<UUID> IDENTITY_FORMAT =
            new JsonDocument<>("The cluster's identity", 1, UUID.class);
    private static final JsonDocument<ClusterDefinition> DEFINITION_FORMAT =
            new JsonDocument<>("The cluster's definition", 1, ClusterDefinition.class);
    private static final JsonDocument<Routing> ROUTING_FORMAT =
            new JsonDocument<>("The cluster's routing", 1, Routing.class);
    private static final JsonDocument<Replica> REPLICA_FORMAT =
            new JsonDocument<>("A replica's registration", 1, Replica.class);
    private static final JsonDocument<SignOfLife> LIFE_FORMAT =
            new JsonDocument<>("A sign of life", 1, SignOfLife.class);

    /** @param format the newest that the process knows; 0 if that is format 1 */
    record SignOfLife(String member, long schemaVersion, int format) {
        static String ofGateway(UUID folder) {
            return "gateway " + folder;
        }
    }

    private final Znodes keeper;

    ClusterStore(Znodes keeper) {
        this.keeper = keeper;
    }

    Optional<UUID> identity() {
        return keeper.read(IDENTITY).map(node -> IDENTITY_FORMAT.read(node.data()));
    }

    /** Founds the cluster, unless another process just has. */
    UUID found() {
        keeper.ensure(REPLICAS);
        keeper.ensure(LIVE);
        keeper.commit(keeper.create(
                IDENTITY, IDENTITY_FORMAT.write(Surroundings.current().newId())));
        return identity().orElseThrow();
    }

    /** Stores the first definition, unless there is one. */
    void define(ClusterDefinition definition) {
        if (!keeper.exists(DEFINITION, null)) {
            keeper.commit(keeper.create(DEFINITION, DEFINITION_FORMAT.write(definition)));
        }
    }

    /** False if the routing is no longer the expected one. */
    boolean replaceRouting(Routing expected, Routing next) {
        Optional<Znodes.Node> stored = keeper.read(ROUTING);
        return stored.map(node -> ROUTING_FORMAT.read(node.data()).equals(expected))
                        .orElse(true)
                && keeper.put(ROUTING, ROUTING_FORMAT.write(next), stored);
    }

    void register(Replica replica) {
        String path = pathOf(replica);
        boolean done = false;
        while (!done) {
            done = keeper.put(path, REPLICA_FORMAT.write(replica), keeper.read(path));
        }
    }

    void unregister(Replica replica) {
        keeper.commit(keeper.delete(pathOf(replica)));
    }

    /** Each shard's folder is made too, empty: that keeps a new replica from starting a log in place of the lost one. */
    void restore(Topology topology, byte[] schema) {
        keeper.ensure(REPLICAS);
        keeper.ensure(LIVE);
        List<Op> operations = new ArrayList<>();
        for (Replica replica : topology.replicas()) {
            keeper.ensure(Keeper.folderOfShard(replica.shard()));
            operations.add(keeper.create(pathOf(replica), REPLICA_FORMAT.write(replica)));
        }
        Routing routing = topology.routing();
        if (routing != null) {
            operations.add(keeper.create(DEFINITION, DEFINITION_FORMAT.write(routing.definition())));
            if (!routing.equals(Routing.of(routing.definition()))) {
                operations.add(keeper.create(ROUTING, ROUTING_FORMAT.write(routing)));
            }
        }
        operations.add(keeper.create(SCHEMA, schema));
        operations.add(keeper.create(IDENTITY, IDENTITY_FORMAT.write(topology.id())));
        keeper.commit(operations.toArray(Op[]::new));
    }

    void signLife(UUID folder, SignOfLife sign) {
        keeper.putEphemeral(LIVE + "/" + folder, LIFE_FORMAT.write(sign));
    }

    Topology topology(UUID id, Watcher watcher) {
        Routing routing = keeper.watch(ROUTING, watcher)
                .map(node -> ROUTING_FORMAT.read(node.data()))
                .or(() ->
                        keeper.watch(DEFINITION, watcher).map(node -> Routing.of(DEFINITION_FORMAT.read(node.data()))))
                .orElse(null);
        List<Replica> replicas = keeper.children(REPLICAS, watcher).stream()
                .flatMap(name -> keeper.watch(REPLICAS + "/" + name, watcher).stream())
                .map(node -> REPLICA_FORMAT.read(node.data()))
                .sorted(Comparator.comparingInt(Replica::shard).thenComparing(Replica::name))
                .toList();
        return new Topology(id, routing, replicas);
    }

    Set<UUID> liveFolders(@Nullable Watcher watcher) {
        return keeper.children(LIVE, watcher).stream().map(UUID::fromString).collect(toSet());
    }

    Optional<SignOfLife> signOfLife(UUID folder, @Nullable Watcher watcher) {
        return keeper.watch(LIVE + "/" + folder, watcher).map(node -> LIFE_FORMAT.read(node.data()));
    }

    Optional<Znodes.Node> schema(Watcher watcher) {
        return keeper.watch(SCHEMA, watcher);
    }

    boolean replaceSchema(byte[] schema, Optional<Znodes.Node> expected) {
        return keeper.put(SCHEMA, schema, expected);
    }

    private static String pathOf(Replica replica) {
        return REPLICAS + "/" + replica.shard() + "-" + FileNames.escape(replica.name());
    }
}
