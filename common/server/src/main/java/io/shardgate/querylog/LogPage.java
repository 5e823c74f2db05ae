package io.shardgate.querylog;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** @param next null after the last page. A page before that may be empty. */
public record LogPage(List<QueryLogEntry> entries, @Nullable LogScan next) {}
