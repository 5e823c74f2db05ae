package io.shardgate.querylog;

import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** What runs and what has run in the processes that this one answers for: itself, or all gateways. */
public interface Activity {
    /** @param silent names each process that has not answered, with the reason */
    record Gathered<T>(List<T> items, List<String> silent) {}

    /** One process's log, from the first page of a scan on. */
    record Log(String host, LogPage first, Function<LogScan, LogPage> read) {}

    Gathered<ProcessInfo> running(Viewer viewer);

    /** Tells these requests to stop, and returns those of them that are still there. */
    Gathered<String> kill(Set<String> processIds);

    Gathered<FailureSummary> recentFailures(Viewer viewer);

    Gathered<Log> logs(LogScan scan);
}
