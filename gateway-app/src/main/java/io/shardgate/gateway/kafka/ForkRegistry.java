package io.shardgate.gateway.kafka;

import io.shardgate.binary.JsonDocument;
import io.shardgate.cluster.Znodes;
import io.shardgate.rows.Hash128;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;

/**
 * The latest {@linkplain Lineage fork} of each partition that has one, in {@code /kafka/HASH}. Kafka's metadata says the
 * same and comes first. This is for when a reset of the group's offsets has erased that.
 */
public final class ForkRegistry {
    private static final String FORKS = "/kafka";
    private static final JsonDocument<Fork> FORMAT = new JsonDocument<>("A Kafka partition's source", 1, Fork.class);

    private final Znodes keeper;

    /**
     * @param offset the records below it were dealt with under earlier sources
     * @param firstTimestamp that of the first record of a topic without an ID, or -1
     */
    record Fork(UUID origin, UUID source, long offset, long firstTimestamp) {}

    public ForkRegistry(Znodes keeper) {
        this.keeper = keeper;
    }

    Optional<Fork> find(KafkaSource source, TopicPartition partition) {
        keeper.sync();
        return keeper.read(pathOf(source, partition)).map(node -> FORMAT.read(node.data()));
    }

    void put(KafkaSource source, TopicPartition partition, Fork fork) {
        String path = pathOf(source, partition);
        do {
            keeper.ensure(FORKS);
        } while (!keeper.put(path, FORMAT.write(fork), keeper.read(path)));
    }

    private static String pathOf(KafkaSource source, TopicPartition partition) {
        return FORKS + "/"
                + Hash128.of(source.group())
                        .and(partition.topic())
                        .and(partition.partition())
                        .and(source.epoch());
    }
}
