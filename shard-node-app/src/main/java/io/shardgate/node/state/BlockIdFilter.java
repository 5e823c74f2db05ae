package io.shardgate.node.state;

import io.shardgate.binary.ByteReader;
import io.shardgate.binary.ByteWriter;
import io.shardgate.dedup.RecordedBlockId;
import java.util.List;

/**
 * Selects the block IDs that are cleared because their rows have been dropped or lost.
 *
 * @param commitTimes only the IDs that were recorded in this range match
 * @param except the ranges whose rows survive, so that their IDs do not match
 */
public record BlockIdFilter(String partition, CommitTimeRange commitTimes, List<CommitTimeRange> except) {
    /** Stands for every partition. Format 1 does not know it. */
    public static final String ALL_PARTITIONS = "*";

    public static BlockIdFilter wholePartition(String partition) {
        return new BlockIdFilter(partition, new CommitTimeRange(0, Long.MAX_VALUE), List.of());
    }

    public boolean matches(RecordedBlockId recorded) {
        return (partition.equals(ALL_PARTITIONS) || recorded.id().partition().equals(partition))
                && matchesTime(recorded.time());
    }

    boolean matchesTime(long time) {
        return commitTimes.contains(time) && except.stream().noneMatch(each -> each.contains(time));
    }

    static BlockIdFilter read(ByteReader in) {
        return new BlockIdFilter(
                in.readString(), CommitTimeRange.read(in), in.readList(() -> CommitTimeRange.read(in)));
    }

    void write(ByteWriter out) {
        out.writeString(partition);
        commitTimes.write(out);
        out.writeList(except, each -> each.write(out));
    }
}
