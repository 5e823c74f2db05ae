package io.shardgate.local;

import io.shardgate.gateway.GatewayApplication;
import io.shardgate.node.NodeApplication;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.springframework.boot.builder.SpringApplicationBuilder;

/** ZooKeeper, gateways and nodes on loopback, each with a folder below one root. */
public final class LocalCluster implements AutoCloseable {
    static final String HOST = "127.0.0.1";
    static final String TCP_PORT = "shardgate.tcp.port";

    private final Path root;
    private final Shape shape;
    private final int firstPort;
    private final Map<String, ?> properties;
    private final EmbeddedZooKeeper zooKeeper;
    private final Map<String, ClusterMember> members = new LinkedHashMap<>();

    /** Shards of equal weight, with the same number of replicas each. */
    public record Shape(int shards, int replicas) {
        int nodes() {
            return shards * replicas;
        }
    }

    /**
     * @param firstPort the gateway's HTTP port, with the nodes' after it; 0 gives each any free port whenever it starts,
     *     as the native protocol has unless a member is told otherwise
     * @param properties for every app
     */
    public LocalCluster(Path root, Shape shape, int firstPort, Map<String, ?> properties) {
        this.root = root;
        this.shape = shape;
        this.firstPort = firstPort;
        this.properties = properties;
        zooKeeper = new EmbeddedZooKeeper(root.resolve("zookeeper"));
    }

    public LocalCluster start() throws IOException {
        return start(member -> {});
    }

    /** @param preparation is called with each member before that member starts */
    public LocalCluster start(Consumer<ClusterMember> preparation) throws IOException {
        zooKeeper.start();
        gateway();
        for (int shard = 1; shard <= shape.shards(); shard++) {
            for (int replica = 1; replica <= shape.replicas(); replica++) {
                node(shard, replica);
            }
        }
        inParallel(members(), preparation.andThen(ClusterMember::start));
        return this;
    }

    public EmbeddedZooKeeper zooKeeper() {
        return zooKeeper;
    }

    public ClusterMember gateway() {
        return gateway("gateway");
    }

    /** The gateway of this name. If it is new, the caller must start it. */
    public synchronized ClusterMember gateway(String name) {
        // Shards can only be added, so their number serves as the definition's revision.
        return member(
                name,
                GatewayApplication::builder,
                Map.of(
                        "shardgate.cluster.shard-weights", String.join(",", Collections.nCopies(shape.shards(), "1")),
                        "shardgate.cluster.revision", shape.shards(),
                        "shardgate.limits.memory", Runtime.getRuntime().maxMemory() / 4 + "B"));
    }

    /** The node with these numbers, which count from 1. If it is new, the caller must start it. */
    public synchronized ClusterMember node(int shard, int replica) {
        String name = nameOf(shard, replica);
        return member(
                name,
                NodeApplication::builder,
                Map.of(
                        "shardgate.node.shard", shard,
                        "shardgate.node.replica", name,
                        "shardgate.limits.memory", Runtime.getRuntime().maxMemory() / 3 / shape.nodes() + "B"));
    }

    /** All members, starting with the first gateway. */
    public synchronized List<ClusterMember> members() {
        return List.copyOf(members.values());
    }

    @Override
    public void close() throws IOException {
        Map<Boolean, List<ClusterMember>> byKind = members().stream()
                .collect(Collectors.partitioningBy(member -> member.name().matches("s\\d+r\\d+")));
        // The gateways stop first, while the nodes can still take what they have queued.
        inParallel(byKind.getOrDefault(false, List.of()), ClusterMember::close);
        inParallel(byKind.getOrDefault(true, List.of()), ClusterMember::close);
        zooKeeper.close();
    }

    static String nameOf(int shard, int replica) {
        return "s" + shard + "r" + replica;
    }

    private ClusterMember member(String name, Supplier<SpringApplicationBuilder> app, Map<String, ?> own) {
        Map<String, Object> all = new HashMap<>(own);
        all.put("server.port", firstPort == 0 ? 0 : firstPort + members.size());
        all.put(TCP_PORT, 0);
        all.put("shardgate.zookeeper.connect", zooKeeper.address());
        all.putAll(properties);
        return members.computeIfAbsent(name, absent -> new ClusterMember(name, root.resolve(name), app, all));
    }

    private static void inParallel(List<ClusterMember> members, Consumer<ClusterMember> action) {
        CompletableFuture.allOf(members.stream()
                        .map(member -> CompletableFuture.runAsync(
                                () -> action.accept(member), task -> new Thread(task, member.name()).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
