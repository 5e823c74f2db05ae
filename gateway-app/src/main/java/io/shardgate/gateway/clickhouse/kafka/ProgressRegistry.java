package io.shardgate.gateway.clickhouse.kafka;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.ZooKeeperForkRegistry;
import io.shardgate.rowhash.Hash128;
import io.shardgate.store.Catalog;
import java.util.Optional;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Remembers how far each partition has been stored. ClickHouse keeps no marks, so only this keeps a partition from being
 * stored again after the group's offsets were reset or have expired. Tokens do not depend on it, and so a failure to
 * note the progress does not stop a partition.
 *
 * <p>The gateway's catalog has what this gateway has stored. ZooKeeper, if there is one, has it for all gateways.
 */
public final class ProgressRegistry implements ForkRegistry {
    private static final Logger LOG = LoggerFactory.getLogger(ProgressRegistry.class);

    private final Catalog catalog;
    private final Optional<ZnodeStore> znodes;

    public ProgressRegistry(Catalog catalog, Optional<ZnodeStore> znodes) {
        this.catalog = catalog;
        this.znodes = znodes;
    }

    @Override
    public Optional<Fork> find(Hash128 partition) {
        Optional<Fork> own = catalog.get(shelfOf(partition), 0).map(FORMAT::read);
        Optional<Fork> shared = znodes.flatMap(store -> new ZooKeeperForkRegistry(store).find(partition));
        // This gateway's is ahead if it went on while ZooKeeper was down.
        return own.filter(fork -> shared.filter(
                                other -> !other.source().equals(fork.source()) || other.offset() > fork.offset())
                        .isEmpty())
                .or(() -> shared);
    }

    @Override
    public void put(Hash128 partition, Fork fork) {
        catalog.put(new Catalog.Item(shelfOf(partition), 0, FORMAT.write(fork)));
        znodes.filter(ZnodeStore::isConnected)
                .ifPresent(store -> new ZooKeeperForkRegistry(store).put(partition, fork));
    }

    @Override
    public void noteStored(Hash128 partition, Supplier<Fork> reached) {
        try {
            put(partition, reached.get());
        } catch (ShardgateException failure) {
            LOG.debug("The progress of a Kafka partition was not noted. Its next range will note it", failure);
        }
    }

    private static String shelfOf(Hash128 partition) {
        return "kafka-" + partition;
    }
}
