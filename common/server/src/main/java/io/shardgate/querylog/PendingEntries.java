package io.shardgate.querylog;

import io.shardgate.sql.ast.TableName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

/**
 * The entries that wait to be written. Each user's failures, and each user's successes, have a share of the room, so a
 * flood pushes out only its own kind. Nothing here blocks for longer than it takes to add to a list.
 */
final class PendingEntries {
    static final int MAX_BYTES = 8 << 20;
    static final int MAX_BYTES_OF_SHARE = MAX_BYTES / 4;

    private final Map<Share, Integer> shares = new HashMap<>();
    private final Map<SumKey, Sum> sums = new HashMap<>();
    private final List<QueryLogEntry> entries = new ArrayList<>();
    private int bytes;

    private record Share(String user, boolean hasFailed) {}

    private record SumKey(long second, String user, TableName table) {}

    /** The inserts of one second, user and table. The first stands for all of them. */
    private static final class Sum {
        final QueryLogEntry first;
        long statements = 1;
        long rows;
        long micros;

        Sum(QueryLogEntry first) {
            this.first = first;
            rows = first.writtenRows();
            micros = first.durationMicros();
        }

        QueryLogEntry total() {
            return new QueryLogEntry(
                    first.time(),
                    first.startTime(),
                    micros,
                    first.origin(),
                    first.statement(),
                    statements,
                    rows,
                    0,
                    0,
                    null);
        }
    }

    /** Returns false if there is no room. */
    synchronized boolean add(QueryLogEntry entry) {
        return takeRoom(entry) && entries.add(entry);
    }

    /** Returns false if the sum has yet to be {@linkplain #beginSum begun}. */
    synchronized boolean addToSum(Instant time, String user, TableName table, long micros, long rows) {
        Sum sum = sums.get(new SumKey(time.getEpochSecond(), user, table));
        if (sum == null) {
            return false;
        }
        sum.statements++;
        sum.rows += rows;
        sum.micros += micros;
        return true;
    }

    /** Returns false if there is no room. */
    synchronized boolean beginSum(QueryLogEntry first, TableName table) {
        String user = first.origin().user();
        if (addToSum(first.time(), user, table, first.durationMicros(), first.writtenRows())) {
            return true;
        }
        if (!takeRoom(first)) {
            return false;
        }
        sums.put(new SumKey(first.time().getEpochSecond(), user, table), new Sum(first));
        return true;
    }

    /** Takes all entries, and the sums of the seconds before the given one. */
    synchronized List<QueryLogEntry> drain(long openSecond) {
        List<QueryLogEntry> taken = new ArrayList<>(entries);
        entries.clear();
        shares.clear();
        bytes = 0;
        for (Iterator<Sum> open = sums.values().iterator(); open.hasNext(); ) {
            Sum sum = open.next();
            if (sum.first.time().getEpochSecond() != openSecond) {
                taken.add(sum.total());
                open.remove();
            }
        }
        return taken;
    }

    private boolean takeRoom(QueryLogEntry entry) {
        Share share = new Share(entry.origin().user(), entry.failure() != null);
        int weight = entry.weight();
        if (bytes + weight > MAX_BYTES || shares.getOrDefault(share, 0) + weight > MAX_BYTES_OF_SHARE) {
            return false;
        }
        bytes += weight;
        shares.merge(share, weight, Integer::sum);
        return true;
    }
}
