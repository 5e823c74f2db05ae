package io.shardgate.gateway.peers;

import io.shardgate.error.ShardgateException;
import io.shardgate.querylog.Activity;
import io.shardgate.querylog.FailureSummary;
import io.shardgate.querylog.LocalActivity;
import io.shardgate.querylog.LogPage;
import io.shardgate.querylog.LogScan;
import io.shardgate.querylog.ProcessInfo;
import io.shardgate.querylog.Viewer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.core.type.TypeReference;

/** Gathers the running statements and the query logs of all gateways. */
public final class ActivityOfAllGateways implements Activity {
    /** The console polls, and must not hang with a gateway. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    private final GatewayCall<Viewer, List<ProcessInfo>> running;
    private final GatewayCall<String[], List<String>> kill;
    private final GatewayCall<Viewer, List<FailureSummary>> failures;
    private final GatewayCall<LogScan, LogPage> read;

    public ActivityOfAllGateways(Gateways gateways, LocalActivity own) {
        running = gateways.register(
                "processes",
                Viewer.class,
                new TypeReference<>() {},
                viewer -> own.running(viewer).items());
        kill = gateways.register(
                "kill",
                String[].class,
                new TypeReference<>() {},
                ids -> own.kill(Set.of(ids)).items());
        failures = gateways.register(
                "failures",
                Viewer.class,
                new TypeReference<>() {},
                viewer -> own.recentFailures(viewer).items());
        read = gateways.register("query-log", LogScan.class, new TypeReference<>() {}, own::read);
    }

    @Override
    public Gathered<ProcessInfo> running(Viewer viewer) {
        return gathered(running.onAll(viewer, TIMEOUT), Answer::value);
    }

    @Override
    public Gathered<String> kill(Set<String> processIds) {
        return gathered(kill.onAll(processIds.toArray(String[]::new), TIMEOUT), Answer::value);
    }

    @Override
    public Gathered<FailureSummary> recentFailures(Viewer viewer) {
        return gathered(failures.onAll(viewer, TIMEOUT), Answer::value);
    }

    @Override
    public Gathered<Log> logs(LogScan scan) {
        return gathered(
                read.onAll(scan),
                first -> List.of(
                        new Log(first.gateway().name(), first.value(), next -> read.on(first.gateway(), next))));
    }

    private static <A, T> Gathered<T> gathered(Answers<A> answers, Function<Answer<A>, List<T>> items) {
        return new Gathered<>(
                answers.answered().stream()
                        .flatMap(answer -> items.apply(answer).stream())
                        .toList(),
                answers.each().stream()
                        .flatMap(answer -> answer.failure().stream())
                        .map(ShardgateException::message)
                        .toList());
    }
}
