package io.shardgate.querylog;

import java.time.Instant;

/** A position in a reading of one process's query log, from its oldest entry to its newest. */
public record LogScan(Instant since, Viewer viewer, long file, long offset) {
    public static LogScan since(Instant since, Viewer viewer) {
        return new LogScan(since, viewer, 0, 0);
    }
}
