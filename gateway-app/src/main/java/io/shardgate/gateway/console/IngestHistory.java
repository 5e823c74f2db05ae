package io.shardgate.gateway.console;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The last minutes of ingest and backlog, so that a console opened during an incident shows how it began. */
final class IngestHistory {
    static final Duration PERIOD = Duration.ofSeconds(2);
    static final Duration SPAN = Duration.ofMinutes(5);

    private final InstantSource clock;
    private final Supplier<Totals> source;
    private final Deque<Sample> samples = new ArrayDeque<>();
    private Totals last = new Totals(0, 0, 0);
    private long lastTime;

    /** Rows and failed inserts since the gateway started, and its backlog now. */
    record Totals(long rows, long failedInserts, long backlogBytes) {}

    /**
     * @param time in epoch milliseconds
     * @param failedInserts since the sample before
     */
    record Sample(long time, double rowsPerSecond, long failedInserts, long backlogBytes) {}

    IngestHistory(InstantSource clock, Supplier<Totals> source) {
        this.clock = clock;
        this.source = source;
        lastTime = clock.millis();
    }

    /** Takes a sample, and says when to take the next. */
    Duration sample() {
        add(source.get(), clock.millis());
        return PERIOD;
    }

    /**
     * Adds up several gateways' samples, which were taken at different moments, at multiples of the period. It ends
     * where the first of them does, so that no sum lacks a gateway.
     */
    static List<Sample> sum(List<List<Sample>> gateways, long after) {
        if (gateways.size() == 1) {
            return gateways.get(0);
        }
        if (gateways.isEmpty() || gateways.stream().anyMatch(List::isEmpty)) {
            return List.of();
        }
        long period = PERIOD.toMillis();
        long end = gateways.stream()
                .mapToLong(own -> own.get(own.size() - 1).time())
                .min()
                .orElseThrow();
        long first = gateways.stream().mapToLong(own -> own.get(0).time()).min().orElseThrow();
        long start = Math.max(Math.max(after, first - period), end - SPAN.toMillis());
        List<Sample> sums = new ArrayList<>();
        for (long time = start - start % period + period; time <= end; time += period) {
            Sample sum = new Sample(time, 0, 0, 0);
            for (List<Sample> own : gateways) {
                sum = plus(sum, own);
            }
            sums.add(sum);
        }
        return sums;
    }

    /** A sample describes the period before it, so the first one after the sum's time gives the rate and the backlog. */
    private static Sample plus(Sample sum, List<Sample> samples) {
        long period = PERIOD.toMillis();
        Optional<Sample> covering = samples.stream()
                .filter(sample -> sample.time() >= sum.time() && sample.time() < sum.time() + 2 * period)
                .findFirst();
        long failures = samples.stream()
                .filter(sample -> sample.time() > sum.time() - period && sample.time() <= sum.time())
                .mapToLong(Sample::failedInserts)
                .sum();
        return new Sample(
                sum.time(),
                sum.rowsPerSecond() + covering.map(Sample::rowsPerSecond).orElse(0.0),
                sum.failedInserts() + failures,
                sum.backlogBytes() + covering.map(Sample::backlogBytes).orElse(0L));
    }

    synchronized List<Sample> after(long time) {
        return samples.stream().filter(sample -> sample.time() > time).toList();
    }

    private synchronized void add(Totals totals, long now) {
        if (now > lastTime) {
            samples.add(new Sample(
                    now,
                    (totals.rows() - last.rows()) * 1000.0 / (now - lastTime),
                    totals.failedInserts() - last.failedInserts(),
                    totals.backlogBytes()));
        }
        // A clock that was set back leaves samples in the future.
        samples.removeIf(sample -> sample.time() < now - SPAN.toMillis() || sample.time() > now);
        last = totals;
        lastTime = now;
    }
}
