package io.shardgate.gateway.kafka.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.shardgate.binary.VersionedJsonCodec;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A partition's progress, which Kafka keeps as the group's committed offset and its metadata. A gateway of format 1
 * ignores the fields after the range, and leaves them out when it commits.
 *
 * @param source what the shards keep the mark under
 * @param offset every record below it is stored, dead-lettered, or has been reported as lost
 * @param mayBeRewound whether the offset came from elsewhere, and no range since has been new to the shards
 * @param range what may be on some shards already, from the offset on
 * @param leaderEpoch that of the last record below the offset, by which Kafka tells whether its log still has it
 * @param origin the {@linkplain KafkaSource#idOf partition's ID}, which is also its source until it {@linkplain Lineage
 *     forks}
 * @param retiring whether the source's mark may cover unread records, so that nothing after the range may use it
 */
public record PartitionCheckpoint(
        int epoch,
        UUID source,
        long offset,
        boolean mayBeRewound,
        @Nullable RangePlan range,
        @Nullable Integer leaderEpoch,
        UUID origin,
        boolean retiring) {
    private static final String PREFIX = "shardgate:";
    private static final VersionedJsonCodec<PartitionCheckpoint> FORMAT =
            new VersionedJsonCodec<>("The metadata of the committed offset", 1, PartitionCheckpoint.class);
    /** The default of a broker's {@code offset.metadata.max.bytes}. */
    private static final int MAX_METADATA_BYTES = 4096;

    public PartitionCheckpoint {
        origin = requireNonNullElse(origin, source);
    }

    /** At an offset of which nothing more is known. */
    static PartitionCheckpoint at(long offset, int epoch, UUID origin, UUID source) {
        return new PartitionCheckpoint(epoch, source, offset, true, null, null, origin, false);
    }

    /** Nothing, if a tool or another program has set the offset. */
    static Optional<PartitionCheckpoint> in(OffsetAndMetadata commit) {
        return Optional.of(commit.metadata())
                .filter(metadata -> metadata.startsWith(PREFIX))
                .map(metadata -> FORMAT.read(metadata.substring(PREFIX.length()).getBytes(UTF_8)))
                .filter(checkpoint -> checkpoint.offset == commit.offset());
    }

    public OffsetAndMetadata toCommit() {
        byte[] json = FORMAT.write(this);
        if (range != null && PREFIX.length() + json.length > MAX_METADATA_BYTES) {
            json = FORMAT.write(announcing(range.withShortKey()));
        }
        return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), PREFIX + new String(json, UTF_8));
    }

    /** The offset after the last that a shard may have. */
    long reached() {
        return range == null ? offset : range.end();
    }

    public PartitionCheckpoint announcing(RangePlan next) {
        return new PartitionCheckpoint(epoch, source, offset, mayBeRewound, next, leaderEpoch, origin, retiring);
    }

    /** At a later offset, with what is left of the range. */
    public PartitionCheckpoint movedTo(long later, @Nullable Integer itsLeaderEpoch) {
        RangePlan rest = range != null && later < range.end() ? range : null;
        return new PartitionCheckpoint(epoch, source, later, mayBeRewound, rest, itsLeaderEpoch, origin, retiring);
    }

    public PartitionCheckpoint notRewound() {
        return new PartitionCheckpoint(epoch, source, offset, false, range, leaderEpoch, origin, retiring);
    }

    /** Its source is to be used for nothing from this offset on, which may lie before its own or within its range. */
    public PartitionCheckpoint retiringAt(long end) {
        RangePlan rest = range != null && end > offset ? range.endingAt(end) : null;
        return new PartitionCheckpoint(
                epoch, source, Math.min(offset, end), mayBeRewound, rest, leaderEpoch, origin, true);
    }

    /** Under a source of which no shard has heard. */
    PartitionCheckpoint forkedTo(UUID next) {
        return new PartitionCheckpoint(epoch, next, offset, false, null, leaderEpoch, origin, false);
    }
}
