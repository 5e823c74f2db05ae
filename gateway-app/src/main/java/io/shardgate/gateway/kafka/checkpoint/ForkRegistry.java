package io.shardgate.gateway.kafka.checkpoint;

import io.shardgate.binary.VersionedJsonCodec;
import io.shardgate.rowhash.Hash128;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * Keeps the latest {@linkplain SourceLineage fork} of each partition. The metadata of the committed offset says the same
 * and takes precedence. The registry is read when a reset of the group's offsets has erased that metadata.
 */
public interface ForkRegistry {
    VersionedJsonCodec<Fork> FORMAT = new VersionedJsonCodec<>("A Kafka partition's source", 1, Fork.class);

    /**
     * A fork as it is stored.
     *
     * @param offset the records below it have been handled, and no mark of this source would catch them
     * @param firstTimestamp the timestamp of the first record, which identifies a topic without an ID, or -1
     */
    record Fork(UUID origin, UUID source, long offset, long firstTimestamp) {}

    Optional<Fork> find(Hash128 partition);

    void put(Hash128 partition, Fork fork);

    /**
     * Is told how far the partition has been stored, after each range. Where the shards keep marks, those catch a
     * rewind, and the registry need not know.
     */
    default void noteStored(Hash128 partition, Supplier<Fork> reached) {}
}
