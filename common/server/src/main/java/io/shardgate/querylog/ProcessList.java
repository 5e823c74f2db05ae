package io.shardgate.querylog;

import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ShardgateException;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/** The requests that this process is running. It stops the queries whose clients have left. */
public final class ProcessList implements AutoCloseable {
    private static final Duration WATCH_PERIOD = Duration.ofMillis(250);

    private final QueryLog log;
    private final Clock clock;
    private final String idPrefix = QueryOrigin.newQueryId() + "-";
    private final AtomicLong begun = new AtomicLong();
    private final Set<RunningQuery> running = ConcurrentHashMap.newKeySet();
    private final BackgroundJob watcher;

    public ProcessList(QueryLog log, Clock clock, Scheduler scheduler) {
        this.log = log;
        this.clock = clock;
        watcher = new BackgroundJob("Watching the clients of queries", scheduler, this::watchClients);
        watcher.wake();
    }

    /**
     * Registers a request until the tracker is closed.
     *
     * @param first what is known before the body has been read
     * @param isClientGone is polled from another thread, and must not block
     */
    public QueryTracker begin(QueryOrigin origin, StatementFacts first, BooleanSupplier isClientGone) {
        RunningQuery query = new RunningQuery(this, log, clock, begun.incrementAndGet(), origin, first, isClientGone);
        running.add(query);
        return query;
    }

    /** Logs a request that has failed before it could be registered. */
    public void refused(QueryOrigin origin, StatementFacts statement, ShardgateException failure) {
        new RunningQuery(this, log, clock, 0, origin, statement, () -> false).failed(failure);
    }

    List<ProcessInfo> snapshot(Viewer viewer, String host) {
        return running.stream()
                .filter(query -> viewer.sees(query.origin().user()))
                .flatMap(query -> query.info(idOf(query), host, viewer).stream())
                .toList();
    }

    /** Tells these requests to stop, and returns those of them that are still there. */
    List<String> kill(Set<String> processIds) {
        List<RunningQuery> found = running.stream()
                .filter(query -> processIds.contains(idOf(query)))
                .toList();
        found.forEach(RunningQuery::kill);
        return found.stream().map(this::idOf).toList();
    }

    void remove(RunningQuery query) {
        running.remove(query);
    }

    @Override
    public void close() {
        watcher.close();
    }

    private String idOf(RunningQuery query) {
        return idPrefix + query.number();
    }

    private Duration watchClients() {
        running.forEach(query -> query.stopIfClientIsGone(WATCH_PERIOD));
        return WATCH_PERIOD;
    }
}
