package io.shardgate.cluster.membership;

import io.shardgate.binary.FormatVersion;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.zookeeper.ZnodeStore.Znode;
import io.shardgate.schema.SchemaCodec;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.zookeeper.Watcher;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Switches the cluster from format 1 to format 2 once every process knows it. The switch is a new version of the schema,
 * which a process of an older release cannot read, so such a process cannot join afterwards.
 */
final class FormatUpgrade {
    private static final Logger LOG = LoggerFactory.getLogger(FormatUpgrade.class);

    private final ClusterMetadataStore store;
    private final GatewayRegistry gateways;
    private final SchemaFollower schema;
    private volatile List<String> awaited = List.of();

    FormatUpgrade(ClusterMetadataStore store, GatewayRegistry gateways, SchemaFollower schema) {
        this.store = store;
        this.gateways = gateways;
        this.schema = schema;
    }

    /** Upgrades the schema if it is still in format 1 and nobody is awaited. Returns the schema's latest znode. */
    Optional<Znode> attempt(Optional<Znode> schemaZnode, List<Replica> replicas, Set<UUID> live, Watcher watcher) {
        if (schema.current().isFormat2()) {
            return schemaZnode;
        }
        awaited = findOlderMembers(replicas, live, watcher);
        if (!awaited.isEmpty()) {
            return schemaZnode;
        }
        if (store.replaceSchema(SchemaCodec.encode(schema.current().upgraded()), schemaZnode)) {
            LOG.info("The cluster writes format {} from now on", FormatVersion.LATEST);
        }
        return schema.refresh(watcher);
    }

    Optional<String> pendingReason() {
        return schema.current().isFormat2() || awaited.isEmpty()
                ? Optional.empty()
                : Optional.of("The cluster keeps format 1 until these run this release: " + String.join("; ", awaited));
    }

    /**
     * Lists the processes that run an older release, the replicas that are down, and the gateways that ran an older
     * release when they were last seen. Such a gateway does not register itself, so it is registered here.
     */
    private List<String> findOlderMembers(List<Replica> replicas, Set<UUID> live, Watcher watcher) {
        Set<String> older = new TreeSet<>();
        Set<UUID> running = new HashSet<>();
        for (UUID folder : new TreeSet<>(live)) {
            store.liveMember(folder, watcher).ifPresent(process -> {
                running.add(folder);
                if (process.format() < FormatVersion.LATEST) {
                    older.add(process.member());
                    if (process.member().equals(ClusterMetadataStore.LiveMember.ofGateway(folder))) {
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
