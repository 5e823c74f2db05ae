package io.shardgate.gateway.console;

import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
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
