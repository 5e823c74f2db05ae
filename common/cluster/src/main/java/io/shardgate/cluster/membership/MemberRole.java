package io.shardgate.cluster.membership;

import io.shardgate.cluster.ClusterDefinition;
import io.shardgate.cluster.Replica;

/** Whether a process joins the cluster as a gateway or as a node, and what it registers. */
public sealed interface MemberRole {
    /** A gateway, whose {@code name} gives its host and data folder for messages. */
    record Gateway(String name, ClusterDefinition configured) implements MemberRole {}

    record Node(Replica replica) implements MemberRole {}
}
