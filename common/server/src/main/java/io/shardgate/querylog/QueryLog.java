package io.shardgate.querylog;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.settings.LogSettings;
import io.shardgate.sql.ast.TableName;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This process's record of the statements that have ended. Adding to it touches only memory. A background job writes
 * the entries without an fsync, so a crash loses the last few seconds.
 */
public final class QueryLog implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(QueryLog.class);
    private static final Duration FLUSH_PERIOD = Duration.ofSeconds(2);
    private static final long NO_SECOND = Long.MIN_VALUE;

    private final QueryLogFiles files;
    private final Clock clock;
    private final PendingEntries pending = new PendingEntries();
    private final RecentFailures failures = new RecentFailures();
    private final AuditLog audit = new AuditLog();
    private final QueryLogMeters meters;
    private final BackgroundJob writer;

    // Both are guarded by this object's lock, which no statement's end takes.
    private boolean hasRecalledFailures;
    private boolean isFailing;

    /** @param exists says which tables may be named in metrics */
    public QueryLog(
            QueryLogFiles files,
            Clock clock,
            Scheduler scheduler,
            MeterRegistry registry,
            Predicate<TableName> exists) {
        this.files = files;
        this.clock = clock;
        meters = new QueryLogMeters(registry, exists);
        writer = new BackgroundJob("Writing the query log", scheduler, () -> {
            write(clock.instant().getEpochSecond());
            return FLUSH_PERIOD;
        });
        writer.wake();
    }

    public AuditLog audit() {
        return audit;
    }

    /** Writes all that has been added. */
    public void flush() {
        write(NO_SECOND);
    }

    @Override
    public void close() {
        writer.close();
        flush();
    }

    void add(QueryLogEntry entry) {
        StatementDescription statement = entry.statement();
        if (entry.failure() != null) {
            failures.add(entry);
            meters.failed(statement, entry.failure().code());
        }
        audit.ended(entry);
        boolean mayBeLeftOut =
                entry.failure() == null && !statement.kind().isAudited() && statement.kind() != QueryKind.INSERT;
        if (!(mayBeLeftOut && LogSettings.turnsLogOff(statement.settings())) && !pending.add(entry)) {
            meters.dropped(1);
        }
    }

    void addInsert(QueryOrigin origin, StatementFacts insert, TableName table, Instant now, long micros, long rows) {
        if (!pending.addToSum(now, origin.user(), table, micros, rows)) {
            QueryLogEntry first = new QueryLogEntry(
                    now, now.minus(micros, ChronoUnit.MICROS), micros, origin, insert.describe(), 1, rows, 0, 0, null);
            if (!pending.beginSum(first, table)) {
                meters.dropped(1);
            }
        }
    }

    /** A scan's first page flushes, so every statement that was answered before it is in the scan. */
    LogPage read(LogScan scan) {
        if (scan.equals(LogScan.since(scan.since(), scan.viewer()))) {
            flush();
        }
        try {
            return files.read(scan);
        } catch (IOException unreadable) {
            throw ErrorCode.CANNOT_READ_FROM_FILE_DESCRIPTOR.exception(
                    "The query log cannot be read: " + unreadable, unreadable);
        }
    }

    List<FailureSummary> recentFailures(Viewer viewer) {
        return failures.summaries(clock.instant(), viewer);
    }

    private synchronized void write(long openSecond) {
        List<QueryLogEntry> entries = pending.drain(openSecond);
        try {
            recallFailures();
            entries.sort(Comparator.comparing(QueryLogEntry::time));
            files.append(entries, clock.instant());
            isFailing = false;
        } catch (IOException failure) {
            meters.dropped(entries.stream().mapToLong(QueryLogEntry::statements).sum());
            if (!isFailing) {
                LOG.warn("The query log cannot be written, and loses its entries until it can: {}", failure.toString());
            }
            isFailing = true;
        }
    }

    /** Runs before the first write, so that no failure is counted twice. */
    private void recallFailures() throws IOException {
        if (hasRecalledFailures) {
            return;
        }
        hasRecalledFailures = true;
        LogScan scan = LogScan.since(clock.instant().minus(RecentFailures.WINDOW), Viewer.OF_ALL);
        while (scan != null) {
            LogPage page = files.read(scan);
            page.entries().forEach(failures::add);
            scan = page.next();
        }
    }
}
