package io.shardgate.gateway.clickhouse.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.slf4j.LoggerFactory;

/** {@code -Dseeds=2000} runs more seeds, and {@code -Dseed=N} starts at another. A failure prints its run's trace. */
class SealingSimulationTest {
    private static final long FIRST_SEED = Long.getLong("seed", 1);
    private static final long SEEDS = Long.getLong("seeds", 6);
    private static final Logger LOG = (Logger) LoggerFactory.getLogger("io.shardgate");

    private Level level;

    @TempDir
    Path folder;

    @BeforeEach
    void silenceExpectedComplaints() {
        level = LOG.getLevel();
        LOG.setLevel(Level.OFF);
    }

    @AfterEach
    void restoreLog() {
        LOG.setLevel(level);
    }

    @Test
    void storesEveryAcknowledgedRowOnceOrHoldsItInDoubt() {
        int inDoubt = 0;
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            inDoubt += run(seed).batchesInDoubt();
        }
        assertThat(SEEDS < 100 || inDoubt > 0)
                .as("some batch has left its window")
                .isTrue();
    }

    @Test
    void repeatsARunFromItsSeed() {
        assertThat(run(1).faults().trace()).isEqualTo(run(1).faults().trace());
    }

    private SealingSimulation run(long seed) {
        SealingSimulation simulation = new SealingSimulation(seed);
        simulation.run(folder).ifPresent(failure -> {
            simulation.faults().trace().forEach(System.out::println);
            throw new AssertionError("Run it again with -Dseed=" + seed + " -Dseeds=1. " + failure, failure);
        });
        return simulation;
    }
}
