package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Describes a part: an immutable, sorted Parquet file with rows of one partition.
 *
 * @param heapBytes the memory that its rows take as columns
 * @param checksum the CRC-32C of the file
 * @param schemaVersion the version under which it was written or adopted, which says what columns it has
 * @param commitTimes the times of the first and the last commit whose rows it holds
 */
public record Part(
        PartName name,
        long rows,
        long bytes,
        long heapBytes,
        int checksum,
        long schemaVersion,
        CommitTimeRange commitTimes,
        PartAttributes attributes) {
    static final Comparator<Part> OLDEST_FIRST =
            Comparator.comparingLong(part -> part.commitTimes().first());

    /** See {@link #layout}. */
    public record Layout(UUID table, long schemaVersion, long adoptedLayout, List<Integer> adoptedIds) {}

    public Part(
            PartName name,
            long rows,
            long bytes,
            long heapBytes,
            int checksum,
            long schemaVersion,
            CommitTimeRange commitTimes) {
        this(name, rows, bytes, heapBytes, checksum, schemaVersion, commitTimes, PartAttributes.NONE);
    }

    /** Reads what {@link #write} wrote. */
    public static Part read(ByteReader in) {
        return readFormat1(in).withAttributes(PartAttributes.read(in));
    }

    public static Part readFormat1(ByteReader in) {
        return new Part(
                PartName.read(in),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readVarUInt(),
                in.readInt(),
                in.readVarUInt(),
                CommitTimeRange.read(in));
    }

    public void write(ByteWriter out) {
        writeFormat1(out);
        attributes.write(out);
    }

    /** Writes all but the attributes. */
    public void writeFormat1(ByteWriter out) {
        name.write(out);
        out.writeVarUInt(rows);
        out.writeVarUInt(bytes);
        out.writeVarUInt(heapBytes);
        out.writeInt(checksum);
        out.writeVarUInt(schemaVersion);
        commitTimes.write(out);
    }

    public Part withCommitTimes(CommitTimeRange other) {
        return new Part(name, rows, bytes, heapBytes, checksum, schemaVersion, other, attributes);
    }

    public Part withAttributes(PartAttributes other) {
        return new Part(name, rows, bytes, heapBytes, checksum, schemaVersion, commitTimes, other);
    }

    /**
     * Returns the epoch of the shard weights in which the rows were stored. {@code FINAL} across shards orders rows by it,
     * so whatever rewrites, moves or copies a part must keep it.
     */
    public int epoch() {
        return attributes.epoch();
    }

    public Part withEpoch(int epoch) {
        return withAttributes(attributes.withEpoch(epoch));
    }

    public Part withTtlBounds(TtlBounds bounds) {
        return withAttributes(attributes.withTtl(bounds));
    }

    public boolean hasAttributes() {
        return !attributes.equals(PartAttributes.NONE);
    }

    /** Returns a key that is equal for parts whose files have the same columns, with the same meaning. */
    public Layout layout() {
        PartOrigin origin = attributes.origin();
        return origin == null
                ? new Layout(name.table(), schemaVersion, 0, List.of())
                : new Layout(name.table(), schemaVersion, origin.layout(), origin.columnIds());
    }

    /** Returns the part to whose file a replica can link, instead of fetching this one. */
    public Optional<PartName> sameFileAs() {
        return Optional.ofNullable(attributes.origin()).map(PartOrigin::sameFileAs);
    }

    /** Whether the other part was merged into this one, directly or not. */
    public boolean descendsFrom(Part other) {
        return name.table().equals(other.name.table())
                && name.partition().equals(other.name.partition())
                && name.level() > other.name.level()
                && commitTimes.covers(other.commitTimes);
    }

    /** Picks the candidates that together hold as many of this part's rows as possible, and none of them twice. */
    public List<Part> ancestorsAmong(Collection<Part> candidates) {
        List<Part> ancestors = new ArrayList<>();
        candidates.stream()
                .filter(this::descendsFrom)
                .sorted(OLDEST_FIRST
                        .thenComparingLong(part -> -part.commitTimes().last())
                        .thenComparingInt(part -> -part.name().level()))
                .forEach(part -> {
                    if (ancestors.isEmpty()
                            || ancestors.get(ancestors.size() - 1).commitTimes().last()
                                    < part.commitTimes().first()) {
                        ancestors.add(part);
                    }
                });
        return ancestors;
    }
}
