package io.shardgate.node.merge;

import io.shardgate.node.state.Part;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;

/**
 * Chooses neighbouring parts of like size. A merge must make a part several times as large as its largest input, so a
 * row is rewritten once for each such step. The factor falls as the parts age, so that a quiet partition ends up tidy.
 */
final class MergePolicy {
    static final int MAX_PARTS = 200;
    static final long MAX_PART_BYTES = 4L << 30;

    /** A footer lists each column of each row group, and is held in memory. So wider tables get smaller parts. */
    private static final int USUAL_COLUMNS = 16;

    private static final double BUSY_FACTOR = 8;
    private static final double QUIET_FACTOR = 1.5;
    private static final Duration QUIET_AFTER = Duration.ofMinutes(30);
    /**
     * While inserts keep coming, they get the processor until a partition has this many parts. From there the factor
     * falls with their number too, and reaches its lowest at twice as many.
     */
    private static final int BUSY_PART_COUNT = 60;

    /** About how long a merge of fresh parts takes to land. The parts that will come meanwhile count already. */
    private static final Duration EXPECTED_MERGE_TIME = Duration.ofMillis(400);

    private static final Duration INSERT_PAUSE = Duration.ofSeconds(2);
    /** What opening a part costs, as if it were this much larger. */
    private static final long OVERHEAD_BYTES = 16 << 10;

    private MergePolicy() {}

    /**
     * The stretch that removes the most parts for the bytes that it rewrites, or none.
     *
     * @param parts one partition's, oldest first
     */
    static List<Part> choose(List<Part> parts, Predicate<Part> isFree, long leastBytes, long mostBytes, long now) {
        if (parts.size() + newerThan(EXPECTED_MERGE_TIME, parts, now) < BUSY_PART_COUNT
                && newerThan(INSERT_PAUSE, parts, now) > 0) {
            return List.of();
        }
        double crowding = (parts.size() - BUSY_PART_COUNT) / (double) BUSY_PART_COUNT;
        List<Part> best = List.of();
        double bestCost = Double.MAX_VALUE;
        for (int from = 0; from < parts.size() - 1; from++) {
            int end = from + SortedRunPlanner.countFitting(parts.subList(from, parts.size()), MAX_PARTS);
            long total = 0;
            long largest = 0;
            for (int to = from; to < end && isFree.test(parts.get(to)); to++) {
                long weight = parts.get(to).bytes() + OVERHEAD_BYTES;
                total += weight;
                largest = Math.max(largest, weight);
                double age = ageOf(parts.get(to), now) / (double) TimeUnit.MICROSECONDS.convert(QUIET_AFTER);
                double factor =
                        BUSY_FACTOR - (BUSY_FACTOR - QUIET_FACTOR) * Math.min(1, Math.max(0, Math.max(age, crowding)));
                double cost = total / (double) Math.max(1, to - from);
                if (total > leastBytes && total <= mostBytes && total >= factor * largest && cost < bestCost) {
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

    /** A wrong clock can have left the log's time far ahead. Parts dated so count as old, or they would never be merged. */
    private static long ageOf(Part part, long now) {
        long age = now - part.commitTimes().last();
        return age < -TimeUnit.MINUTES.toMicros(1) ? Long.MAX_VALUE : age;
    }

    static long maxPartBytes(int columns) {
        return MAX_PART_BYTES * USUAL_COLUMNS / Math.max(USUAL_COLUMNS, columns);
    }
}
