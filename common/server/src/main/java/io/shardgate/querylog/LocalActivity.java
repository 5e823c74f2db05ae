package io.shardgate.querylog;

import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/** The {@link Activity} of this process alone. */
public final class LocalActivity implements Activity {
    private final ProcessList processes;
    private final QueryLog log;
    private final Supplier<String> host;

    public LocalActivity(ProcessList processes, QueryLog log, Supplier<String> host) {
        this.processes = processes;
        this.log = log;
        this.host = host;
    }

    @Override
    public Gathered<ProcessInfo> running(Viewer viewer) {
        return new Gathered<>(processes.snapshot(viewer, host.get()), List.of());
    }

    @Override
    public Gathered<String> kill(Set<String> processIds) {
        return new Gathered<>(processes.kill(processIds), List.of());
    }

    @Override
    public Gathered<FailureSummary> recentFailures(Viewer viewer) {
        return new Gathered<>(log.recentFailures(viewer), List.of());
    }

    @Override
    public Gathered<Log> logs(LogScan scan) {
        return new Gathered<>(List.of(new Log(host.get(), read(scan), this::read)), List.of());
    }

    public LogPage read(LogScan scan) {
        return log.read(scan);
    }
}
