package io.shardgate.cluster;

import java.util.UUID;

/**
 * A node as it registered, for good.
 *
 * @param folder the ID of its data folder, under which it gives its sign of life
 */
public record Replica(int shard, String name, String url, UUID folder) {
    @Override
    public String toString() {
        return "replica " + name + " of shard " + shard;
    }
}
