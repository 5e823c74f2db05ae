package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * Stores the latest {@linkplain SourceLineage fork} of each partition in ZooKeeper, under {@code /kafka/HASH}. The
 * metadata of the committed offset says the same and takes precedence. The registry is read when a reset of the group's
 * offsets has erased that metadata.
 */
public final class ForkRegistry {
    private static final String FORKS = "/kafka";
    private static final VersionedJsonCodec<Fork> FORMAT =
            new VersionedJsonCodec<>("A Kafka partition's source", 1, Fork.class);

    private final ZnodeStore znodes;

    /**
     * A fork as it is stored.
     *
     * @param offset the records below it were handled under earlier sources
     * @param firstTimestamp the timestamp of the first record, which identifies a topic without an ID, or -1
     */
    record Fork(UUID origin, UUID source, long offset, long firstTimestamp) {}

    public ForkRegistry(ZnodeStore znodes) {
        this.znodes = znodes;
    }

    Optional<Fork> find(KafkaSource source, TopicPartition partition) {
        znodes.sync();
        return znodes.read(pathOf(source, partition)).map(node -> FORMAT.read(node.data()));
    }

    void put(KafkaSource source, TopicPartition partition, Fork fork) {
        String path = pathOf(source, partition);
        do {
            znodes.ensurePath(FORKS);
        } while (!znodes.put(path, FORMAT.write(fork), znodes.read(path)));
    }

    private static String pathOf(KafkaSource source, TopicPartition partition) {
        return FORKS + "/"
                + Hash128.of(source.group())
                        .combine(partition.topic())
                        .combine(partition.partition())
                        .combine(source.epoch());
    }
}
