package io.shardgate.querylog;

import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The recent failures of one user on one table with one error. The address and the message are the last one's. */
public record FailureSummary(
        String user,
        String database,
        String table,
        int code,
        String error,
        long count,
        Instant lastTime,
        String lastMessage,
        String address) {
    /** Adds up those of several processes, and puts the newest first. */
    public static List<FailureSummary> merged(List<FailureSummary> all) {
        Map<List<Object>, FailureSummary> groups = new HashMap<>();
        all.forEach(each ->
                groups.merge(List.of(each.user, each.database, each.table, each.code), each, FailureSummary::plus));
        return groups.values().stream()
                .sorted(Comparator.comparing(FailureSummary::lastTime).reversed())
                .toList();
    }

    private FailureSummary plus(FailureSummary other) {
        FailureSummary last = lastTime.isAfter(other.lastTime) ? this : other;
        return new FailureSummary(
                user, database, table, code, error, count + other.count, last.lastTime, last.lastMessage, last.address);
    }
}
