package io.shardgate.interpreter;

import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.column.BytesColumn;
import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.ProcessInfo;
import io.shardgate.querylog.QueryLog;
import io.shardgate.querylog.Viewer;
import io.shardgate.settings.ReadOnlyMode;
import io.shardgate.settings.SelectSettings;
import io.shardgate.settings.Settings;
import io.shardgate.settings.StatementSettings;
import io.shardgate.sql.ast.Select;
import io.shardgate.sql.ast.SqlPrinter;
import io.shardgate.sql.ast.Statement;
import io.shardgate.sql.parser.SqlParser;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Runs {@code KILL QUERY} and {@code SYSTEM FLUSH LOGS}. */
public final class ActivityInterpreter {
    private static final Duration POLL_PERIOD = Duration.ofMillis(20);
    private static final Duration SYNC_WAIT = Duration.ofSeconds(30);

    /** A gateway that is down must not keep a query on another from being killed. */
    private static final Settings OF_SEARCH =
            StatementSettings.DEFAULTS.with(Map.of(SelectSettings.SKIP_UNAVAILABLE_SHARDS.name(), "1"));

    private final Activity activity;
    private final QueryLog log;
    private final QueryInterpreter queries;

    public ActivityInterpreter(Activity activity, QueryLog log, QueryInterpreter queries) {
        this.activity = activity;
        this.log = log;
        this.queries = queries;
    }

    /** The other gateways need not be told, because each flushes when its log is read. */
    void flushLogs() {
        log.flush();
    }

    QueryInterpreter.Result kill(Statement.KillQuery kill, Session session) {
        List<ProcessInfo> targets = targetsOf(kill, session);
        Set<String> stopped = targets.stream()
                .filter(process -> process.cancellable() && kill.mode() != Statement.KillMode.TEST)
                .map(ProcessInfo::processId)
                .collect(Collectors.toSet());
        Set<String> lingering = stopped.isEmpty() ? Set.of() : stop(stopped, kill.mode() == Statement.KillMode.SYNC);
        Block rows = SystemTable.perUser("killed", user -> targets)
                .text("kill_status", process -> {
                    if (kill.mode() == Statement.KillMode.TEST) {
                        return "unknown_status";
                    }
                    return !process.cancellable()
                            ? "cant_cancel"
                            : lingering.contains(process.processId()) ? "waiting" : "finished";
                })
                .text("query_id", process -> process.origin().queryId())
                .text("user", process -> process.origin().user())
                .text("query", process -> process.statement().text())
                .build()
                .rows()
                .apply(session.user());
        return new QueryInterpreter.Result(BlockSource.of(rows), kill.format(), session.settings());
    }

    /** As in ClickHouse, other users' queries are passed over, and are an error only if nothing else matches. */
    private List<ProcessInfo> targetsOf(Statement.KillQuery kill, Session session) {
        Set<String> ids = matchingIds(kill, session);
        Activity.Gathered<ProcessInfo> running = activity.running(Viewer.of(session.user()));
        List<ProcessInfo> matching = running.items().stream()
                .filter(process -> ids.contains(process.processId()))
                .filter(process -> !process.origin().equals(session.tracker().origin()))
                .toList();
        boolean onlyOwn = session.settings().get(ReadOnlyMode.READONLY) != 0;
        List<ProcessInfo> allowed = matching.stream()
                .filter(process -> onlyOwn
                        ? process.origin().user().equals(session.user().name())
                        : Viewer.mayKill(session.user(), process))
                .toList();
        if (allowed.isEmpty() && !matching.isEmpty()) {
            throw ErrorCode.ACCESS_DENIED.exception(session.user().name() + ": Not enough privileges. Killing another"
                    + " user's query needs the role admin on all tables, and readonly=0");
        }
        if (matching.isEmpty() && !running.silent().isEmpty()) {
            throw ErrorCode.NETWORK_ERROR.exception(
                    "No query matches at the gateways that answer. " + String.join(". ", running.silent()));
        }
        return allowed;
    }

    private Set<String> matchingIds(Statement.KillQuery kill, Session session) {
        Select select =
                SqlParser.select("SELECT process_id FROM system.processes WHERE " + SqlPrinter.unaliased(kill.where()));
        Session search =
                new Session(session.database(), OF_SEARCH, session.user(), session.parameters(), session.tracker());
        try (BlockSource result = queries.select(select, search)) {
            Block rows = result.readAll();
            return IntStream.range(0, rows.rows())
                    .mapToObj(((BytesColumn) rows.column(0))::getString)
                    .collect(Collectors.toSet());
        }
    }

    /** Returns those that may not have ended yet. */
    private Set<String> stop(Set<String> processIds, boolean waits) {
        Deadline deadline = Deadline.after(waits ? SYNC_WAIT : Duration.ZERO);
        Activity.Gathered<String> left = activity.kill(processIds);
        while (!left.items().isEmpty() && !deadline.hasPassed()) {
            Deadline.sleep(POLL_PERIOD);
            left = activity.kill(processIds);
        }
        return left.silent().isEmpty() ? Set.copyOf(left.items()) : processIds;
    }
}
