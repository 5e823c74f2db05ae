package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.rowhash.Hash128;
import java.util.Optional;

/** Keeps each partition's fork in ZooKeeper, under {@code /kafka/HASH}. */
public final class ZooKeeperForkRegistry implements ForkRegistry {
    private static final String FORKS = "/kafka";

    private final ZnodeStore znodes;

    public ZooKeeperForkRegistry(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    @Override
    public Optional<Fork> find(Hash128 partition) {
        znodes.sync();
        return znodes.read(FORKS + "/" + partition).map(node -> FORMAT.read(node.data()));
    }

    @Override
    public void put(Hash128 partition, Fork fork) {
        String path = FORKS + "/" + partition;
        do {
            znodes.ensurePath(FORKS);
        } while (!znodes.put(path, FORMAT.write(fork), znodes.read(path)));
    }
}
