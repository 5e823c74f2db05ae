package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/**
 * Describes a part: an immutable, sorted Parquet file with rows of one partition.
 *
 * @param heapBytes the memory that its rows take as columns
 * @param checksum the CRC-32C of the file
 * @param schemaVersion the version under which it was written, which says what columns it has
 * @param commitTimes the times of the first and the last commit whose rows it holds
 */
public record Part(
        PartName name,
        long rows,
        long bytes,
        long heapBytes,
        int checksum,
        long schemaVersion,
        CommitTimeRange commitTimes) {
    static final Comparator<Part> OLDEST_FIRST =
            Comparator.comparingLong(part -> part.commitTimes().first());

    public static Part read(ByteReader in) {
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
        name.write(out);
        out.writeVarUInt(rows);
        out.writeVarUInt(bytes);
        out.writeVarUInt(heapBytes);
        out.writeInt(checksum);
        out.writeVarUInt(schemaVersion);
        commitTimes.write(out);
    }

    public Part withCommitTimes(CommitTimeRange other) {
        return new Part(name, rows, bytes, heapBytes, checksum, schemaVersion, other);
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
