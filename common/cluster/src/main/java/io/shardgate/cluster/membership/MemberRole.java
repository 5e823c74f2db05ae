package io.shardgate.cluster.membership;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.Replica;

/** What a process brings to the cluster when it joins. */
public sealed interface MemberRole {
    /** @param name its host and data folder, for people */
    record Gateway(String name, ClusterDefinition configured) implements MemberRole {}

    record Node(Replica replica) implements MemberRole {}
}
