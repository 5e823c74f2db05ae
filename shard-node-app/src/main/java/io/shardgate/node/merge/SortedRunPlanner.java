package io.shardgate.node.merge;

import io.shardgate.node.state.Part;
import io.shardgate.parquet.ParquetWriter;
import java.util.ArrayList;
import java.util.List;

/**
 * Divides a merge's inputs into the sorted runs that are read side by side. Small adjacent parts share a run, which is
 * sorted in memory. Any other part is a run of its own, and is streamed.
 */
final class SortedRunPlanner {
    private static final int MAX_PARTS = 200;
    private static final long BYTES_IN_MEMORY = ParquetWriter.GROUP_BYTES;

    private final List<List<Part>> runs = new ArrayList<>();
    private long lastBytes;

    static List<List<Part>> plan(List<Part> parts) {
        SortedRunPlanner runs = new SortedRunPlanner();
        parts.forEach(runs::add);
        return runs.runs;
    }

    /** A merge may take a sixth of the heap. The more runs it reads at once, the less often a row is rewritten. */
    static int maxRunsIn(long heapBytes) {
        return (int) Math.max(12, Math.min(32, heapBytes / 6 / BYTES_IN_MEMORY));
    }

    /** Returns how many of the parts, counted from the first, fit into one merge. */
    static int countFitting(List<Part> parts, int maxRuns) {
        SortedRunPlanner runs = new SortedRunPlanner();
        int count = 0;
        while (count < Math.min(parts.size(), MAX_PARTS) && runs.add(parts.get(count)) <= maxRuns) {
            count++;
        }
        return count;
    }

    private int add(Part part) {
        List<Part> last = runs.isEmpty() ? List.of() : runs.get(runs.size() - 1);

        if (last.isEmpty() || lastBytes + part.heapBytes() > BYTES_IN_MEMORY) {
            runs.add(new ArrayList<>());
            lastBytes = 0;
        }
        runs.get(runs.size() - 1).add(part);
        lastBytes += part.heapBytes();
        return runs.size();
    }
}
