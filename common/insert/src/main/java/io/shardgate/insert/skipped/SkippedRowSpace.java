package io.shardgate.insert.skipped;

import io.shardgate.sql.ast.TableName;
import java.util.HashMap;
import java.util.Map;

/** Counts the disk space of the kept rows, and of those that running inserts have found, against the limits. */
final class SkippedRowSpace {
    /** Space is taken in units of this size. That bounds the number of files, each of which also takes some heap. */
    private static final long UNIT_BYTES = 16 << 10;

    private final SkippedRowLimits limits;
    private final Map<TableName, Long> byTable = new HashMap<>();
    private long total;

    SkippedRowSpace(SkippedRowLimits limits) {
        this.limits = limits;
    }

    /** The space that an entry of this size takes. */
    static long of(long bytes) {
        return (bytes + UNIT_BYTES - 1) / UNIT_BYTES * UNIT_BYTES;
    }

    synchronized boolean tryTake(TableName table, long space) {
        boolean fits =
                total + space <= limits.totalBytes() && byTable.getOrDefault(table, 0L) + space <= limits.tableBytes();
        if (fits) {
            add(table, space);
        }
        return fits;
    }

    /** Takes space whatever the limits say, or gives it back if the amount is negative. */
    synchronized void add(TableName table, long space) {
        total += space;
        byTable.merge(table, space, Long::sum);
        byTable.remove(table, 0L);
    }

    synchronized long total() {
        return total;
    }
}
