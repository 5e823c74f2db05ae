package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * The latest {@linkplain Lineage fork} of each partition that has one, in {@code /kafka/HASH}. Kafka's metadata says the
 * same and comes first. This is for when a reset of the group's offsets has erased that.
 */
public final class ForkRegistry {
    private static final String FORKS = "/kafka";
    private static final VersionedJsonCodec<Fork> FORMAT =
            new VersionedJsonCodec<>("A Kafka partition's source", 1, Fork.class);

    private final ZnodeStore znodes;

    /**
     * @param offset the records below it were dealt with under earlier sources
     * @param firstTimestamp that of the first record of a topic without an ID, or -1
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
