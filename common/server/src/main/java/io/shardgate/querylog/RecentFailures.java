package io.shardgate.querylog;

import io.shardgate.error.ErrorCode;
import io.shardgate.sql.ast.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Counts the last hour's failures in memory, also those for which the log had no room. */
final class RecentFailures {
    static final Duration WINDOW = Duration.ofHours(1);
    static final int MAX_GROUPS_OF_USER = 50;

    private static final int MAX_USERS = 50;
    private static final int MAX_MESSAGE_CHARS = 500;

    /** Both maps are in the order of their last use, so a user who invents names pushes out only their own groups. */
    private final Map<String, Map<Group, Tally>> byUser = new LinkedHashMap<>(16, 0.75f, true);

    private record Group(TableName table, int code) {}

    private static final class Tally {
        final NavigableMap<Long, Long> byMinute = new TreeMap<>();
        Instant lastTime = Instant.MIN;
        String message = "";
        String address = "";

        void forgetBefore(Instant now) {
            byMinute.headMap(minuteOf(now.minus(WINDOW))).clear();
        }
    }

    synchronized void add(QueryLogEntry entry) {
        QueryLogEntry.Failure failure = entry.failure();
        if (failure == null) {
            return;
        }
        Map<Group, Tally> groups =
                byUser.computeIfAbsent(entry.origin().user(), user -> new LinkedHashMap<>(16, 0.75f, true));
        Tally tally =
                groups.computeIfAbsent(new Group(entry.statement().firstTable(), failure.code()), group -> new Tally());
        tally.forgetBefore(entry.time());
        tally.byMinute.merge(minuteOf(entry.time()), 1L, Long::sum);
        if (!entry.time().isBefore(tally.lastTime)) {
            tally.lastTime = entry.time();
            tally.message = Redaction.cut(failure.message(), MAX_MESSAGE_CHARS);
            tally.address = entry.origin().address();
        }
        dropOldest(groups, MAX_GROUPS_OF_USER);
        dropOldest(byUser, MAX_USERS);
    }

    synchronized List<FailureSummary> summaries(Instant now, Viewer viewer) {
        List<FailureSummary> all = new ArrayList<>();
        byUser.forEach((user, groups) -> groups.forEach((group, tally) -> {
            tally.forgetBefore(now);
            if (viewer.sees(user) && !tally.byMinute.isEmpty()) {
                all.add(new FailureSummary(
                        user,
                        group.table().database(),
                        group.table().table(),
                        group.code(),
                        ErrorCode.of(group.code()).name(),
                        tally.byMinute.values().stream()
                                .mapToLong(Long::longValue)
                                .sum(),
                        tally.lastTime,
                        tally.message,
                        tally.address));
            }
        }));
        return all;
    }

    private static void dropOldest(Map<?, ?> map, int limit) {
        if (map.size() > limit) {
            map.remove(map.keySet().iterator().next());
        }
    }

    private static long minuteOf(Instant time) {
        return time.getEpochSecond() / 60;
    }
}
