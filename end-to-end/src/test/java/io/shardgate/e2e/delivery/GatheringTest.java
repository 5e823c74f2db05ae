package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.e2e.fixture.Concurrently;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class GatheringTest {
    private static final Duration GATHER = Duration.ofMillis(100);

    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    /** The bound only loosens on a slower machine. */
    @Test
    void recordsThatComeDuringASendDoNotHurryTheNext() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        long start = System.nanoTime();

        Concurrently.run(
                8,
                producer -> IntStream.range(0, 60)
                        .mapToObj(insert -> gateway.run(IdTable.insert(
                                "events", 180L * producer + 3L * insert, 180L * producer + 3L * insert + 3)))
                        .toList());
        IdTable.awaitDrained(gateway);

        long periods = Duration.ofNanos(System.nanoTime() - start).dividedBy(GATHER);
        assertThat(cluster.node(1, 1).count("system.parts WHERE database = '{db}' AND active"))
                .isBetween(1L, periods + 1);
        IdTable.assertStoredOnce(cluster, 8 * 180);
    }
}
