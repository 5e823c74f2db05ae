package io.shardgate.cluster.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.store.Catalog;
import io.shardgate.testkit.disk.FakeDisk;
import io.shardgate.testkit.runtime.EventLoop;
import io.shardgate.testkit.runtime.FakeWallClock;
import io.shardgate.testkit.runtime.FaultInjector;
import io.shardgate.testkit.zookeeper.FakeZooKeeper;
import io.shardgate.testkit.zookeeper.FakeZooKeeperClient;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Says when a process trusts the cluster's time enough to delete rows by it. It needs the test kit, which is above its module. */
class ClusterClockTest {
    private static final Duration FAR = Duration.ofDays(100);

    private final FaultInjector faults = new FaultInjector(1);
    private final EventLoop loop = new EventLoop(faults);
    private final FakeWallClock right = new FakeWallClock(faults, "right");
    private final FakeWallClock shared = new FakeWallClock(faults, "ZooKeeper's machine");
    private final FakeWallClock lone = new FakeWallClock(faults, "another machine");
    private final FakeZooKeeper zooKeeper = new FakeZooKeeper(shared);
    private final List<ClusterClock> processes = new ArrayList<>();

    @Test
    void oneClockThatIsAheadAtTheStartOrLaterIsIgnored() {
        run(() -> {
            lone.setError(FAR);
            start(right);
            start(lone);
            pass(Duration.ofMinutes(2), 2);
            assertTrustedAndRight();

            lone.setError(Duration.ZERO);
            shared.setError(FAR);
            pass(Duration.ofMinutes(10), 2);
            assertTrustedAndRight();
        });
    }

    @Test
    void aWrongMachineWithZooKeeperAndANodeIsNotTrustedForStartingFirst() {
        run(() -> {
            shared.setError(FAR);
            ClusterClock first = start(shared);
            pass(Duration.ofMinutes(2), 2);
            assertThat(first.doubt()).get().asString().contains("too few processes");

            start(right);
            pass(Duration.ofMinutes(2), 2);
            assertThat(processes)
                    .allSatisfy(
                            clock -> assertThat(clock.doubt()).get().asString().contains("behind"));

            shared.setError(Duration.ZERO);
            pass(Duration.ofMinutes(6), 2);
            assertTrustedAndRight();
        });
    }

    @Test
    void aJumpOfTheOnlyMachineIsTrustedOnlyAfterAnHour() {
        run(() -> {
            ClusterClock only = start(shared);
            pass(ClusterClock.PERIOD, 1);
            shared.setError(FAR);
            assertTrustedAndRight();

            for (int minute = 0; minute < 60; minute++) {
                pass(Duration.ofMinutes(1), 1);
                assertThat(only.doubt()).isPresent();
            }
            pass(Duration.ofMinutes(2), 1);
            assertThat(only.doubt()).isEmpty();
        });
    }

    @Test
    void aNodeThatStartsWhileItsOnlyPeerIsDownWaitsForAnyOtherProcess() {
        run(() -> {
            ClusterClock node = start(right);
            pass(ClusterClock.PERIOD, 2);
            assertThat(node.doubt()).isPresent();

            start(right);
            pass(ClusterClock.PERIOD, 2);
            assertTrustedAndRight();
        });
    }

    @Test
    void theReadingsFromBeforeALongStopDoNotSetTheTimeBack() {
        run(() -> {
            List.of(right, right, right, right).forEach(this::start);
            // ZooKeeper keeps the sessions of the stopped processes for a while after it has started again.
            Deadline.sleep(Duration.ofDays(1));
            processes.clear();

            assertThatThrownBy(() -> start(right)).hasMessageContaining("do not agree on a time");
            List.of(right, right, right).forEach(this::start);
            pass(ClusterClock.PERIOD, 3);

            assertTrustedAndRight();
        });
    }

    @Test
    void oneSlowClockAmongFiveHoldsNothingUp() {
        run(() -> {
            lone.setError(FAR.negated());
            List.of(right, right, right, lone).forEach(this::start);
            pass(ClusterClock.PERIOD, 4);
            assertTrustedAndRight();
        });
    }

    @Test
    void aClockThatWasSetBackIsIgnoredBeforeItCanBeCompared(@TempDir Path folder) {
        run(() -> {
            Catalog catalog = new FakeDisk(folder, faults).catalog(loop.newProcess());
            ClusterClock before = start(lone);
            pass(ClusterClock.PERIOD, 1);
            new LastKnownTime(catalog, before).saveIfDue();

            lone.setError(FAR.negated());
            ClusterClock restarted = new ClusterClock(connect(), new UUID(0, 0), lone);
            new LastKnownTime(catalog, restarted).restore();

            assertThat(Duration.between(right.instant(), restarted.instant()).abs())
                    .isLessThan(Duration.ofSeconds(10));
        });
    }

    private ZnodeStore connect() {
        return new FakeZooKeeperClient(zooKeeper, loop, faults, loop.newProcess(), "process");
    }

    private void run(Runnable test) {
        assertThat(loop.run(test)).isEmpty();
    }

    private ClusterClock start(FakeWallClock machine) {
        ClusterClock clock = new ClusterClock(connect(), new UUID(0, processes.size()), machine);
        processes.add(clock);
        clock.check(OptionalInt.empty());
        return clock;
    }

    private void pass(Duration time, int nodes) {
        for (long checks = time.dividedBy(ClusterClock.PERIOD); checks > 0; checks--) {
            Deadline.sleep(ClusterClock.PERIOD);
            processes.forEach(clock -> clock.check(OptionalInt.of(nodes)));
        }
    }

    private void assertTrustedAndRight() {
        assertThat(processes).allSatisfy(clock -> {
            assertThat(clock.doubt()).isEmpty();
            assertThat(Duration.between(right.instant(), clock.instant()).abs()).isLessThan(Duration.ofSeconds(10));
        });
    }
}
