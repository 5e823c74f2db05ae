package io.shardgate.cluster;

/** What a process brings to the cluster when it joins. */
public sealed interface Role {
    /** @param name its host and data folder, for people */
    record Gateway(String name, ClusterDefinition configured) implements Role {}

    record Node(Replica replica) implements Role {}
}
