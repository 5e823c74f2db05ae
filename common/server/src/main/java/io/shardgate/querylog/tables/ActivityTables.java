package io.shardgate.querylog.tables;

import com.google.common.collect.Iterators;
import io.shardgate.auth.User;
import io.shardgate.block.Block;
import io.shardgate.error.ErrorCode;
import io.shardgate.interpreter.Session;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.query.context.Relation;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.LogPage;
import io.shardgate.querylog.LogScan;
import io.shardgate.querylog.ProcessInfo;
import io.shardgate.querylog.Viewer;
import io.shardgate.settings.SelectSettings;
import io.shardgate.type.Field;
import java.time.Clock;
import java.time.Instant;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Provides {@code system.processes} and {@code system.query_log}. Every user may read them, and finds there what a
 * {@link Viewer} may see. The log is read a page at a time, from the earliest time that the query can want.
 */
public final class ActivityTables implements SystemTableProvider {
    private final Activity activity;
    private final Clock clock;
    private final String processes;
    private final String queryLog;
    private final List<SystemTable> listed;

    /** @param prefix keeps the names apart from ClickHouse's own, where statements pass through to it */
    public ActivityTables(Activity activity, Clock clock, String prefix) {
        this.activity = activity;
        this.clock = clock;
        processes = prefix + "processes";
        queryLog = prefix + "query_log";
        listed = List.of(
                ActivityColumns.processes(processes, List.of()), ActivityColumns.queryLog(queryLog, "", List.of()));
    }

    @Override
    public List<SystemTable> tables() {
        return listed;
    }

    @Override
    public Optional<Relation> open(String table, Session session) {
        if (table.equals(processes)) {
            List<ProcessInfo> running = whole(activity.running(Viewer.of(session.user())), session);
            return Optional.of(new Relation.InMemory(
                    ActivityColumns.processes(processes, running).rows().apply(session.user())));
        }
        if (table.equals(queryLog)) {
            List<Field> fields = listed.get(1).fields();
            return Optional.of(new Relation.Streamed(
                    fields, conditions -> scan(EarliestTime.of(conditions, fields, clock.instant()), session)));
        }
        return Optional.empty();
    }

    private Iterator<Block> scan(Instant since, Session session) {
        List<Activity.Log> logs = whole(activity.logs(LogScan.since(since, Viewer.of(session.user()))), session);
        return Iterators.concat(
                logs.stream().map(log -> blocksOf(log, session.user())).iterator());
    }

    private Iterator<Block> blocksOf(Activity.Log log, User user) {
        return Stream.<@Nullable LogPage>iterate(
                        log.first(),
                        Objects::nonNull,
                        page -> page.next() == null ? null : log.read().apply(page.next()))
                .map(page -> ActivityColumns.queryLog(queryLog, log.host(), page.entries())
                        .rows()
                        .apply(user))
                .iterator();
    }

    private static <T> List<T> whole(Activity.Gathered<T> gathered, Session session) {
        if (!gathered.silent().isEmpty() && !session.settings().get(SelectSettings.SKIP_UNAVAILABLE_SHARDS)) {
            throw ErrorCode.NETWORK_ERROR.exception(
                    String.join(". ", gathered.silent()) + ". To read without it, set skip_unavailable_shards=1");
        }
        return gathered.items();
    }
}
