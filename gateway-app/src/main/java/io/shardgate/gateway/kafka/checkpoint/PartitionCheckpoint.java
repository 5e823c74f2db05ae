package io.shardgate.gateway.kafka.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.shardgate.binary.VersionedJsonCodec;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A partition's progress, which Kafka stores as the group's committed offset and its metadata. The component names are
 * a stored format. A gateway of format 1 ignores those after the range, and leaves them out when it commits.
 *
 * @param source the ID under which the shards keep the partition's mark
 * @param offset every record below it is stored, dead-lettered, or has been reported as lost
 * @param mayBeRewound whether the offset was set from outside, and no range since then has been new to the shards
 * @param range the announced records from the offset on, which some shards may already have
 * @param leaderEpoch the leader epoch of the last record below the offset, by which Kafka detects a truncated log
 * @param origin the {@linkplain KafkaSource#idOf partition's ID}, which is also its source until it
 *     {@linkplain SourceLineage forks}
 * @param retiring whether the source's mark may cover unread records, so that nothing after the range may use it
 * @param table the ID of the local table that has the records below the offset, from format 2 on and with our own nodes
 */
public record PartitionCheckpoint(
        int epoch,
        UUID source,
        long offset,
        boolean mayBeRewound,
        @Nullable RangePlan range,
        @Nullable Integer leaderEpoch,
        UUID origin,
        boolean retiring,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable UUID table) {
    private static final String PREFIX = "shardgate:";
    private static final VersionedJsonCodec<PartitionCheckpoint> FORMAT =
            new VersionedJsonCodec<>("The metadata of the committed offset", 1, PartitionCheckpoint.class);
    /** The default of a broker's {@code offset.metadata.max.bytes}. */
    private static final int MAX_METADATA_BYTES = 4096;
    /** Room for the offset and the leader epochs to grow while a range stays announced. */
    private static final int SPARE_BYTES = 48;

    public PartitionCheckpoint {
        origin = requireNonNullElse(origin, source);
    }

    /** Returns a checkpoint at an offset that came without metadata. */
    static PartitionCheckpoint at(long offset, int epoch, UUID origin, UUID source) {
        return new PartitionCheckpoint(epoch, source, offset, true, null, null, origin, false, null);
    }

    /** Reads the checkpoint in a commit. Returns nothing if a tool or another program has set the offset. */
    static Optional<PartitionCheckpoint> in(OffsetAndMetadata commit) {
        return in(commit.metadata()).filter(checkpoint -> checkpoint.offset == commit.offset());
    }

    static Optional<PartitionCheckpoint> in(String metadata) {
        return metadata.startsWith(PREFIX)
                ? Optional.of(FORMAT.read(metadata.substring(PREFIX.length()).getBytes(UTF_8)))
                : Optional.empty();
    }

    public OffsetAndMetadata toCommit() {
        byte[] json = FORMAT.write(this);
        if (range != null && PREFIX.length() + json.length > MAX_METADATA_BYTES) {
            json = FORMAT.write(announcing(range.withShortKey()));
        }
        return new OffsetAndMetadata(offset, Optional.ofNullable(leaderEpoch), PREFIX + new String(json, UTF_8));
    }

    /** Returns how long the seal of this range may be. */
    public int roomForSealOf(RangePlan next) {
        int taken =
                PREFIX.length() + FORMAT.write(announcing(next.withShortKey().withSeal(""))).length;
        return MAX_METADATA_BYTES - taken - SPARE_BYTES;
    }

    /** The offset after the last that a shard may have. */
    long reached() {
        return range == null ? offset : range.end();
    }

    public PartitionCheckpoint announcing(@Nullable RangePlan next) {
        return new PartitionCheckpoint(epoch, source, offset, mayBeRewound, next, leaderEpoch, origin, retiring, table);
    }

    /** Returns this checkpoint at a later offset. The range is kept unless the offset has reached its end. */
    public PartitionCheckpoint movedTo(long later, @Nullable Integer itsLeaderEpoch) {
        RangePlan rest = range != null && later < range.end() ? range : null;
        return new PartitionCheckpoint(
                epoch, source, later, mayBeRewound, rest, itsLeaderEpoch, origin, retiring, table);
    }

    public PartitionCheckpoint notRewound() {
        return new PartitionCheckpoint(epoch, source, offset, false, range, leaderEpoch, origin, retiring, table);
    }

    PartitionCheckpoint forTable(UUID id) {
        return new PartitionCheckpoint(epoch, source, offset, mayBeRewound, range, leaderEpoch, origin, retiring, id);
    }

    /**
     * Returns a checkpoint whose source ends at this offset, which may lie before its own offset or within its range.
     */
    public PartitionCheckpoint retiringAt(long end) {
        RangePlan rest = range != null && end > offset ? range.endingAt(end) : null;
        return new PartitionCheckpoint(
                epoch, source, Math.min(offset, end), mayBeRewound, rest, leaderEpoch, origin, true, table);
    }

    /** Returns this checkpoint under a new source, for which no shard has a mark. */
    PartitionCheckpoint forkedTo(UUID next) {
        return new PartitionCheckpoint(epoch, next, offset, false, null, leaderEpoch, origin, false, table);
    }
}
