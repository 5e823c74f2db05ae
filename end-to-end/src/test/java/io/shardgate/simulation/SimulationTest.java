package io.shardgate.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import io.shardgate.concurrent.TimeAndRandom;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.io.DurableFiles;
import io.shardgate.query.QueryEngine;
import io.shardgate.testkit.runtime.FakeProcess;
import io.shardgate.testkit.runtime.Fault;
import io.shardgate.testkit.runtime.FaultInjector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

/** {@code -Dseeds=20000} runs more seeds, and {@code -Dseed=N} starts at another. A failure prints its run's trace. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final long SEEDS = Long.getLong("seeds", 20);

    @TempDir
    static Path root;

    private static QueryEngine engine;
    private static final List<Throwable> SURPRISES = new ArrayList<>();

    /** Keeps the expected complaints out of the log, and catches the bugs that a background job would only log. */
    private static final TurboFilter COMPLAINTS = new TurboFilter() {
        @Override
        public FilterReply decide(
                Marker marker, Logger logger, Level level, String format, Object[] arguments, Throwable thrown) {
            if (!(Thread.currentThread() instanceof TimeAndRandom)) {
                return FilterReply.NEUTRAL;
            }
            Stream.concat(
                            Stream.ofNullable(thrown),
                            Stream.ofNullable(arguments).flatMap(Arrays::stream))
                    .filter(SimulationTest::isBug)
                    .forEach(bug -> SURPRISES.add((Throwable) bug));
            return FilterReply.DENY;
        }
    };

    @BeforeAll
    static void start() {
        engine = new QueryEngine(root.resolve("scratch"), List.of(root), 256 << 20);
        ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(COMPLAINTS);
    }

    @AfterAll
    static void stop() {
        ((LoggerContext) LoggerFactory.getILoggerFactory()).getTurboFilterList().remove(COMPLAINTS);
        engine.close();
    }

    @Test
    void keepsThePromiseWhateverGoesWrong() throws IOException {
        Set<Fault> met = EnumSet.noneOf(Fault.class);
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            met.addAll(run(seed).injected());
        }
        assertThat(SEEDS < 100 || met.equals(EnumSet.allOf(Fault.class)))
                .as("every fault has struck: %s", met)
                .isTrue();
    }

    @Test
    void repeatsARunFromItsSeed() throws IOException {
        for (long seed = 1; seed <= 6; seed++) {
            assertThat(run(seed).trace()).isEqualTo(run(seed).trace());
        }
    }

    private static FaultInjector run(long seed) throws IOException {
        Path folder = Files.createDirectory(root.resolve("run"));
        SURPRISES.clear();
        Simulation simulation = new Simulation(seed, folder, engine);
        Optional<Throwable> failure =
                simulation.run().or(() -> SURPRISES.stream().findFirst());
        DurableFiles.deleteTree(folder);
        if (failure.isPresent()) {
            simulation.faults().trace().forEach(System.out::println);
            throw new AssertionError(
                    "Run it again with -Dseed=" + seed + " -Dseeds=1. " + failure.get(), failure.get());
        }
        return simulation.faults();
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
