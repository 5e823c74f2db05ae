package io.shardgate.insert.skipped;

import java.time.Duration;

/** How much disk the bad rows of one table and of all tables may take in one process, and for how long. */
public record SkippedRowLimits(long tableBytes, long totalBytes, Duration maxAge) {}
