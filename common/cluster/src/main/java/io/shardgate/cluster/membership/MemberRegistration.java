package io.shardgate.cluster.membership;

import io.shardgate.binary.FormatVersion;
import io.shardgate.cluster.Topology;
import io.shardgate.cluster.membership.ClusterMetadataStore.LiveMember;
import java.util.UUID;

/** Writes this process's own znodes: the persistent one that registers it, and the ephemeral one that says it is alive. */
final class MemberRegistration {
    private final ClusterMetadataStore store;
    private final GatewayRegistry gateways;
    private final UUID folder;

    MemberRegistration(ClusterMetadataStore store, GatewayRegistry gateways, UUID folder) {
        this.store = store;
        this.gateways = gateways;
        this.folder = folder;
    }

    void register(MemberRole role) {
        if (role instanceof MemberRole.Gateway gateway) {
            // A gateway registers before it reads the weights, so that no change of them can complete without it.
            gateways.register(folder, gateway.name(), FormatVersion.LATEST);
            store.define(gateway.configured());
        } else if (role instanceof MemberRole.Node node) {
            store.register(node.replica());
        }
    }

    /** Whether the process is a node whose replica the topology does not list. */
    static boolean isDropped(MemberRole role, Topology topology) {
        return role instanceof MemberRole.Node node
                && topology.replicasOf(node.replica().shard()).stream()
                        .noneMatch(each -> each.name().equals(node.replica().name()));
    }

    /** Says that the process is alive and has applied this version of the schema. */
    void announceLive(MemberRole role, long schemaVersion) {
        String member = role instanceof MemberRole.Node node ? node.replica().toString() : LiveMember.ofGateway(folder);
        store.announceLive(folder, new LiveMember(member, schemaVersion, FormatVersion.LATEST));
    }
}
