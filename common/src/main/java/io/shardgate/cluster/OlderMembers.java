package io.shardgate.cluster;

import io.shardgate.binary.FormatVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.zookeeper.Watcher;

/** Finds the processes that keep a cluster in format 1. */
final class OlderMembers {
    private final ClusterStore store;
    private final GatewayRegistry gateways;

    OlderMembers(ClusterStore store, GatewayRegistry gateways) {
        this.store = store;
        this.gateways = gateways;
    }

    /**
     * Those that run an older release, the replicas that are down, and the gateways that ran an older release when they
     * were last seen. Such a gateway does not register itself, so it is registered here.
     */
    List<String> find(List<Replica> replicas, Set<UUID> live, Watcher watcher) {
        Set<String> older = new TreeSet<>();
        Set<UUID> running = new HashSet<>();
        for (UUID folder : new TreeSet<>(live)) {
            store.signOfLife(folder, watcher).ifPresent(sign -> {
                running.add(folder);
                if (sign.format() < FormatVersion.LATEST) {
                    older.add(sign.member());
                    if (sign.member().equals(ClusterStore.SignOfLife.ofGateway(folder))) {
                        gateways.enrol(folder, "of an older release", 1);
                    }
                }
            });
        }
        replicas.stream()
                .filter(replica -> !running.contains(replica.folder()))
                .forEach(replica -> older.add(replica + ", which is down"));
        gateways.all().stream()
                .filter(gateway -> gateway.format() < FormatVersion.LATEST && !running.contains(gateway.id()))
                .forEach(gateway -> older.add("gateway " + gateway.id() + ", which is down"));
        return List.copyOf(older);
    }
}
