package io.shardgate.e2e.upgrade;

import static io.shardgate.e2e.fixture.Releases.OPENED_AT;
import static io.shardgate.e2e.upgrade.Workload.FILLED_END;
import static io.shardgate.e2e.upgrade.Workload.IN_JOURNAL;
import static io.shardgate.e2e.upgrade.Workload.IN_LOG;
import static io.shardgate.e2e.upgrade.Workload.IN_QUEUE;
import static io.shardgate.e2e.upgrade.Workload.IN_SNAPSHOT;
import static io.shardgate.e2e.upgrade.Workload.SHAPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.Releases;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Opens what each release left after a power failure: queued, journalled and parked pieces, and full windows whose IDs
 * are partly in snapshots and partly in the log entries after them. Replica 2 of shard 2 has lost its disk. {@code -Drelease=NAME} adds an archive from the
 * present code.
 */
class CrashedReleaseTest {
    /** The rows of {@code filled} from here on are the 1,000 latest blocks of their shard. */
    private static final int DEFAULT_WINDOW_START = FILLED_END - 2000;

    @TempDir
    Path root;

    static List<Path> releases() throws IOException {
        return Releases.CRASHED.archives();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void landsEveryAcknowledgedRowOnceAndKeepsEveryWindowExact(Path release) throws IOException {
        Releases.unpack(release, root);
        try (LocalCluster cluster = Releases.startAt(OPENED_AT, root, SHAPE, 2)) {
            Workload workload = new Workload(cluster);
            workload.awaitReplicas();
            workload.gateway().run("SYSTEM START DISTRIBUTED SENDS");
            await().until(() -> workload.gateway().get("/api/v1/parked").size() == 2);
            workload.gateway().run("ALTER TABLE parked_local ADD COLUMN note String");
            assertRetriesChangeNothing(workload);

            // The set windows hold 3, 4 and 5. The ID of 2 left them in a log entry.
            workload.sendToSetWindows(2, 3, 4, 5, 2);
            assertSetWindowTablesHold(workload, 1, 2, 2, 3, 4, 5);

            // Partition 1 was dropped before the snapshot, and partition 2 after it.
            assertOnEveryNode(workload, "dropped", List.of(3, 4));
            workload.sendToDropped(2, 1, 2, 3, 4);
            assertOnEveryNode(workload, "dropped", List.of(1, 2, 3, 4));
            workload.dropPartition(3);
        }

        try (LocalCluster cluster = Releases.startAt(OPENED_AT.plus(Duration.ofMinutes(10)), root, SHAPE, 2)) {
            Workload workload = new Workload(cluster);
            workload.awaitReplicas();
            assertRetriesChangeNothing(workload);

            // Now they hold 4, 5 and 2. The ID of 1 left them before the snapshot, and that of 3 after the upgrade.
            workload.sendToSetWindows(1, 4, 5, 2, 3, 1);
            assertSetWindowTablesHold(workload, 1, 1, 2, 2, 3, 3, 4, 5);

            assertOnEveryNode(workload, "dropped", List.of(1, 2, 4));
            workload.sendToDropped(1, 1, 2, 3, 4, 11, 12);
            assertOnEveryNode(workload, "dropped", List.of(1, 2, 3, 4, 11, 12));
        }
    }

    @Test
    @EnabledIfSystemProperty(named = "release", matches = ".+", disabledReason = "Only to add a release's files")
    void addsARelease() throws IOException {
        Releases.CRASHED.add(root, Crash.filesIn(root));
    }

    /** The rows are checked before the retries too, since a retry would make up for a row that was lost. */
    private static void assertRetriesChangeNothing(Workload workload) {
        assertEveryRowLandsOnce(workload);
        for (Producer gateway : List.of(workload.gateway(), workload.gateway().inForeground())) {
            IntStream.of(IN_SNAPSHOT, IN_LOG, IN_QUEUE, IN_JOURNAL)
                    .forEach(first -> Workload.sendEvents(gateway, first));
            IntStream.of(IN_SNAPSHOT, IN_LOG).forEach(first -> Workload.sendOthers(gateway, first));
        }
        workload.sendBlockForEachRow("filled", Workload.idsOf(2, DEFAULT_WINDOW_START, FILLED_END));
        for (Producer node : everyNode(workload)) {
            IntStream.of(IN_SNAPSHOT, IN_LOG).forEach(first -> Workload.sendDirectly(node, first));
        }
        assertEveryRowLandsOnce(workload);
    }

    private static void assertEveryRowLandsOnce(Workload workload) {
        await("empty queues")
                .until(() -> workload.gateway().number("SELECT sum(data_files) FROM system.distribution_queue") == 0);
        assertThat(workload.gateway().number("SELECT sum(broken_data_files) FROM system.distribution_queue"))
                .isZero();

        assertOverShards(workload, "events_local", runs(12, IN_SNAPSHOT, IN_LOG, IN_QUEUE, IN_JOURNAL));
        assertOverShards(workload, "marked_local", runs(12, IN_QUEUE, IN_JOURNAL));
        assertOverShards(workload, "parked_local WHERE note = 'kept'", List.of(0, 1));
        assertOverShards(
                workload,
                "filled_local",
                Workload.idsOf(2, 0, FILLED_END).boxed().toList());
        assertOverShards(workload, "clocked_local", runs(12, IN_SNAPSHOT, IN_LOG));
        assertOverShards(workload, "scattered_local", runs(12, IN_SNAPSHOT, IN_LOG));

        List<Integer> fours = runs(4, IN_SNAPSHOT, IN_LOG);
        assertOverShards(workload, "plans_local FINAL WHERE plan = 'pro'", fours);
        assertOnEveryNode(workload, "direct_plans FINAL WHERE plan = 'pro'", fours);
        assertOnEveryNode(workload, "direct", fours);
        assertOnEveryNode(workload, "direct_clocked", fours);
        assertOnEveryNode(
                workload, "widened", Stream.concat(Stream.of(0), fours.stream()).toList());
    }

    private static void assertSetWindowTablesHold(Workload workload, Integer... ids) {
        assertOnEveryNode(workload, "small", List.of(ids));
        assertOnEveryNode(workload, "gathered", List.of(ids));
        assertHold(List.of(workload.node(1, 1)), "plain", List.of(ids));
    }

    private static void assertOverShards(Workload workload, String source, List<Integer> ids) {
        assertHold(workload.replicas(1), source, ids);
        assertHold(workload.replicas(2), source, ids);
    }

    private static void assertOnEveryNode(Workload workload, String source, List<Integer> ids) {
        everyNode(workload).forEach(node -> assertHold(List.of(node), source, ids));
    }

    /** Waits until the nodes together hold these rows, since a replica may still be fetching a part. */
    private static void assertHold(List<Producer> nodes, String source, List<Integer> ids) {
        await().untilAsserted(() -> assertThat(nodes.stream()
                        .flatMap(node -> node.run("SELECT id FROM " + source).lines())
                        .map(Integer::valueOf)
                        .sorted()
                        .toList())
                .as(source)
                .isEqualTo(ids));
    }

    private static List<Producer> everyNode(Workload workload) {
        List<Producer> nodes = new ArrayList<>(workload.replicas(1));
        nodes.addAll(workload.replicas(2));
        return nodes;
    }

    /** So many consecutive IDs from each start. */
    private static List<Integer> runs(int length, int... starts) {
        return IntStream.of(starts)
                .flatMap(start -> IntStream.range(start, start + length))
                .boxed()
                .toList();
    }
}
