package io.shardgate.node.merge;

import io.shardgate.node.state.Part;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Selects adjacent parts of similar size to merge. The output must be several times as large as the largest input,
 * which limits how often a row is rewritten. That factor falls as the parts age, so that an idle partition ends up with
 * few parts.
 */
final class MergePolicy {
    static final long MAX_PART_BYTES = 4L << 30;

    /**
     * Tables with more columns than this get smaller parts. A Parquet footer lists each column of each row group, and
     * is held in memory.
     */
    private static final int USUAL_COLUMNS = 16;

    /** The size factor of fresh parts is this share of the runs that one merge can read. */
    private static final double BUSY_SHARE = 0.75;

    private static final double QUIET_FACTOR = 1.5;
    private static final Duration QUIET_AFTER = Duration.ofMinutes(30);
    /**
     * While inserts keep coming, merges leave them the processor until a partition has this many parts. Above that, the
     * size factor also falls with the number of parts, and reaches its lowest at twice as many.
     */
    private static final int BUSY_PART_COUNT = 60;

    /** About how long a merge of fresh parts takes. The parts that are expected in that time are counted in advance. */
    private static final Duration EXPECTED_MERGE_TIME = Duration.ofMillis(400);

    /** Inserts count as having stopped once a partition has had no new part for this long. */
    private static final Duration INSERT_PAUSE = Duration.ofSeconds(2);
    /** The cost of opening a part, expressed as extra bytes to read. */
    private static final long OVERHEAD_BYTES = 16 << 10;

    private MergePolicy() {}

    /**
     * Returns the adjacent parts whose merge removes the most parts for each byte rewritten, or an empty list.
     *
     * @param parts the parts of one partition, oldest first
     * @param maxRuns how many sorted runs one merge may read
     */
    static List<Part> choose(
            List<Part> parts, Predicate<Part> isFree, long minBytes, long maxBytes, int maxRuns, long now) {
        if (parts.size() + newerThan(EXPECTED_MERGE_TIME, parts, now) < BUSY_PART_COUNT
                && newerThan(INSERT_PAUSE, parts, now) > 0) {
            return List.of();
        }
        double busyFactor = BUSY_SHARE * maxRuns;
        double crowding = (parts.size() - BUSY_PART_COUNT) / (double) BUSY_PART_COUNT;
        List<Part> best = List.of();
        double bestCost = Double.MAX_VALUE;
        for (int from = 0; from < parts.size() - 1; from++) {
            int end = from + SortedRunPlanner.countFitting(parts.subList(from, parts.size()), maxRuns);
            long total = 0;
            long largest = 0;
            for (int to = from; to < end && isFree.test(parts.get(to)); to++) {
                long weight = parts.get(to).bytes() + OVERHEAD_BYTES;
                total += weight;
                largest = Math.max(largest, weight);
                double age = ageOf(parts.get(to), now) / (double) TimeUnit.MICROSECONDS.convert(QUIET_AFTER);
                double factor =
                        busyFactor - (busyFactor - QUIET_FACTOR) * Math.min(1, Math.max(0, Math.max(age, crowding)));
                double cost = total / (double) Math.max(1, to - from);
                if (total > minBytes && total <= maxBytes && total >= factor * largest && cost < bestCost) {
                    best = parts.subList(from, to + 1);
                    bestCost = cost;
                }
            }
        }
        return best;
    }

    private static long newerThan(Duration age, List<Part> parts, long now) {
        long micros = TimeUnit.MICROSECONDS.convert(age);
        return parts.stream().filter(part -> ageOf(part, now) < micros).count();
    }

    /**
     * A wrong clock can date parts far in the future. They count as old, since they would otherwise never be merged.
     */
    private static long ageOf(Part part, long now) {
        long age = now - part.commitTimes().last();
        return age < -TimeUnit.MINUTES.toMicros(1) ? Long.MAX_VALUE : age;
    }

    static long maxPartBytes(int columns) {
        return MAX_PART_BYTES * USUAL_COLUMNS / Math.max(USUAL_COLUMNS, columns);
    }
}
