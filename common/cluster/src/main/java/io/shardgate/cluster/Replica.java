package io.shardgate.cluster;

import java.util.UUID;

/**
 * A node's registration in the cluster. It stays while the node is down, until the replica is dropped.
 *
 * @param folder the ID of the node's data folder, which also names its ephemeral znode
 */
public record Replica(int shard, String name, String url, UUID folder) {
    @Override
    public String toString() {
        return "replica " + name + " of shard " + shard;
    }
}
