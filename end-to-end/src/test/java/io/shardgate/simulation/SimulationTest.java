package io.shardgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.query.QueryEngine;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.Fault;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/**
 * {@code -Dseeds=2000} runs more seeds, and {@code -Dseed=N} starts at another. A failure names every seed that failed,
 * and leaves their traces in {@code target/simulation}.
 */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final long SEEDS = Long.getLong("seeds", 20);
    private static final int THREADS =
            Integer.getInteger("threads", Runtime.getRuntime().availableProcessors());

    /** So many seeds are sure to meet every fault, and to try every operation in every way. */
    private static final long MANY_SEEDS = 200;

    private static final Path TRACES = Path.of("target", "simulation");

    @TempDir
    static Path root;

    /** Keeps the expected complaints out of the log, and catches the bugs that a background job would only log. */
    private static final TurboFilter COMPLAINTS = new TurboFilter() {
        @Override
        public FilterReply decide(
                Marker marker, Logger logger, Level level, String format, Object[] arguments, Throwable thrown) {
            EventLoop loop = EventLoop.current().orElse(null);
            if (loop == null) {
                return FilterReply.NEUTRAL;
            }
            Stream.concat(
                            Stream.ofNullable(thrown),
                            Stream.ofNullable(arguments).flatMap(Arrays::stream))
                    .filter(SimulationTest::isBug)
                    .forEach(bug -> loop.fail((Throwable) bug));
            return FilterReply.DENY;
        }
    };

    @BeforeAll
    static void start() {
        ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(COMPLAINTS);
    }

    @AfterAll
    static void stop() {
        ((LoggerContext) LoggerFactory.getILoggerFactory()).getTurboFilterList().remove(COMPLAINTS);
    }

    /** What a range of seeds has met. The runs add to it from several threads. */
    private static final class Results {
        final Set<Fault> faults = EnumSet.noneOf(Fault.class);
        final Tally tally = new Tally();
        final TreeMap<Long, Throwable> failures = new TreeMap<>();

        synchronized void add(long seed, Simulation simulation, Optional<Throwable> failure) {
            faults.addAll(simulation.faults().injected());
            tally.add(simulation.tally());
            failure.ifPresent(cause -> failures.put(seed, cause));
        }
    }

    @Test
    void keepsThePromiseWhateverGoesWrong() {
        AtomicLong next = new AtomicLong(FIRST_SEED);
        Results results = new Results();
        IntStream.range(0, THREADS).parallel().forEach(thread -> {
            Path folder = root.resolve("thread" + thread);
            try (QueryEngine engine = engineIn(folder)) {
                for (long seed = next.getAndIncrement(); seed < FIRST_SEED + SEEDS; seed = next.getAndIncrement()) {
                    Simulation simulation = new Simulation(seed, folder.resolve("run"), engine);
                    Optional<Throwable> failure = run(simulation, folder);
                    results.add(seed, simulation, failure);
                    if (failure.isPresent()) {
                        System.out.println("Seed " + seed + " failed: " + failure.get());
                        saveTrace(seed, simulation, failure.get());
                    } else if (seed % 100 == 0) {
                        System.out.println("Seed " + seed + " passed");
                    }
                }
            }
        });
        System.out.print(results.tally);
        if (!results.failures.isEmpty()) {
            throw new AssertionError(
                    "The seeds " + results.failures.keySet() + " failed. Their traces are in " + TRACES
                            + ". Run one again with -Dseed=N -Dseeds=1",
                    results.failures.firstEntry().getValue());
        }
        if (SEEDS >= MANY_SEEDS) {
            assertThat(results.faults).as("every fault has struck").containsAll(EnumSet.allOf(Fault.class));
            assertThat(Simulation.operations())
                    .as("every operation has succeeded, and has met a crash")
                    .allMatch(kind -> results.tally.of(kind).succeeded() > 0
                            && results.tally.of(kind).metCrash() > 0);
        }
    }

    @Test
    void repeatsARunFromItsSeed() {
        Path folder = root.resolve("repeated");
        try (QueryEngine engine = engineIn(folder)) {
            for (long seed = FIRST_SEED; seed < FIRST_SEED + Math.max(4, SEEDS / 25); seed++) {
                Simulation first = new Simulation(seed, folder.resolve("run"), engine);
                run(first, folder);
                Simulation second = new Simulation(seed, folder.resolve("run"), engine);
                run(second, folder);
                assertThat(second.faults().trace())
                        .as("seed %d", seed)
                        .isEqualTo(first.faults().trace());
            }
        }
    }

    private static void saveTrace(long seed, Simulation simulation, Throwable failure) {
        try (PrintWriter out = new PrintWriter(
                Files.newBufferedWriter(Files.createDirectories(TRACES).resolve("seed-" + seed + ".txt")))) {
            List.copyOf(simulation.faults().trace()).forEach(out::println);
            failure.printStackTrace(out);
        } catch (IOException unwritten) {
            throw new UncheckedIOException(unwritten);
        }
    }

    private static QueryEngine engineIn(Path folder) {
        return new QueryEngine(folder.resolve("scratch"), List.of(folder), 256 << 20);
    }

    private static Optional<Throwable> run(Simulation simulation, Path folder) {
        try {
            Files.createDirectories(folder.resolve("run"));
            Optional<Throwable> failure = simulation.run();
            DurableFiles.deleteTree(folder.resolve("run"));
            return failure;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static boolean isBug(Object logged) {
        return logged instanceof ShardgateException known
                ? known.code() == ErrorCode.LOGICAL_ERROR
                : logged instanceof Throwable
                        && !(logged instanceof IOException
                                || logged instanceof UncheckedIOException
                                || logged instanceof FakeProcess.Killed);
    }
}
