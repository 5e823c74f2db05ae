package io.shardgate.cluster.membership;

import io.shardgate.binary.FormatVersion;
import io.shardgate.cluster.Replica;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.zookeeper.Watcher;

/** Finds the processes that keep a cluster in format 1. */
final class FormatUpgrade {
    private final ClusterMetadataStore store;
    private final GatewayRegistry gateways;

    FormatUpgrade(ClusterMetadataStore store, GatewayRegistry gateways) {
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
            store.liveMember(folder, watcher).ifPresent(sign -> {
                running.add(folder);
                if (sign.format() < FormatVersion.LATEST) {
                    older.add(sign.member());
                    if (sign.member().equals(ClusterMetadataStore.LiveMember.ofGateway(folder))) {
                        gateways.register(folder, "of an older release", 1);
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
