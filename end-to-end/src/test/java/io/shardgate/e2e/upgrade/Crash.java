package io.shardgate.e2e.upgrade;

import static io.shardgate.e2e.fixture.Releases.WRITTEN_AT;
import static io.shardgate.e2e.upgrade.Workload.FILLED_END;
import static io.shardgate.e2e.upgrade.Workload.IN_JOURNAL;
import static io.shardgate.e2e.upgrade.Workload.IN_LOG;
import static io.shardgate.e2e.upgrade.Workload.IN_QUEUE;
import static io.shardgate.e2e.upgrade.Workload.IN_SNAPSHOT;
import static io.shardgate.e2e.upgrade.Workload.SHAPE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.Releases;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.zookeeper.server.DataNode;
import tools.jackson.databind.json.JsonMapper;

/** Brings a cluster into the state that {@link CrashedReleaseTest} expects, and takes its files while it runs. */
final class Crash {
    private static final int FILLED_IN_SNAPSHOT = FILLED_END - 100;

    private Crash() {}

    /** What a power failure would leave below the root, if it also cost one node its disk. */
    static Map<Path, String> filesIn(Path root) throws IOException {
        try (LocalCluster cluster = Releases.startAt(WRITTEN_AT, root, SHAPE, 2)) {
            fillSnapshots(new Workload(cluster));
        }
        // This run takes no snapshot, so all that it stores stays in log entries.
        try (LocalCluster cluster = Releases.startAt(WRITTEN_AT.plus(Duration.ofMinutes(3)), root, SHAPE, 1_000_000)) {
            Workload workload = new Workload(cluster);
            workload.awaitReplicas();
            fillLogs(workload);
            park(workload.gateway());
            fillSegments(workload);
            fillJournal(workload);
            workload.awaitReplicas();
            Map<Path, String> files = atRest(root);
            // The other nodes have their own copies of the log. This one will have to read the snapshot in ZooKeeper.
            files.keySet().removeIf(file -> file.startsWith(cluster.node(2, 2).folder()));
            return files;
        }
    }

    private static void fillSnapshots(Workload workload) {
        workload.createTables();
        workload.awaitReplicas();
        workload.replicas(1).forEach(node -> node.run("INSERT INTO widened VALUES (0)"));
        workload.gateway().run("ALTER TABLE widened ADD COLUMN note String");
        store(workload, IN_SNAPSHOT);
        workload.sendToSetWindows(1, 1, 2, 3, 4);
        workload.sendToDropped(1, 1, 11, 2, 12, 3, 4);
        workload.dropPartition(1);
        workload.sendBlockForEachRow("filled", Workload.idsOf(2, 0, FILLED_IN_SNAPSHOT));

        // A snapshot is due only once the log has outgrown the last one. A table that is dropped again helps it grow.
        List<Long> ends = shards().mapToObj(shard -> logEnd(workload, shard)).toList();
        workload.gateway().run("""
                CREATE TABLE padding_local AS filled_local;
                CREATE TABLE padding AS padding_local ENGINE = Distributed(my_cluster, default, padding_local, id)""");
        AtomicInteger next = new AtomicInteger();
        await().pollInterval(Duration.ofSeconds(2)).until(() -> {
            List<Integer> behind = shards().filter(shard -> snapshotPosition(workload, shard) < ends.get(shard - 1))
                    .boxed()
                    .toList();
            for (int shard : behind) {
                workload.sendBlockForEachRow("padding", Workload.idsOf(shard, next.get(), next.addAndGet(100)));
            }
            return behind.isEmpty();
        });
        workload.gateway().run("DROP TABLE padding; DROP TABLE padding_local");
    }

    private static void fillLogs(Workload workload) {
        store(workload, IN_LOG);
        workload.sendToSetWindows(1, 5);
        workload.dropPartition(2);
        workload.sendBlockForEachRow("filled", Workload.idsOf(2, FILLED_IN_SNAPSHOT, FILLED_END));
    }

    private static void store(Workload workload, int first) {
        Producer gateway = workload.gateway().inForeground();
        Workload.sendEvents(gateway, first);
        // The insert by key has no settings, so it went through the queue.
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        Workload.sendOthers(gateway, first);
        // A retry of the free plans that got through would replace these.
        gateway.run(Workload.plans("plans", first, "pro"));
        for (Producer node : workload.replicas(1)) {
            Workload.sendDirectly(node, first);
            node.run(Workload.plans("direct_plans", first, "pro"));
        }
    }

    private static void park(Producer gateway) {
        gateway.run("ALTER TABLE parked ADD COLUMN note String; INSERT INTO parked VALUES (0, 'kept'), (1, 'kept')");
        await().until(() -> gateway.get("/api/v1/parked").size() == 2);
    }

    /** A clean stop writes the queued records into their segments. */
    private static void fillSegments(Workload workload) {
        Producer gateway = workload.gateway();
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS;" + IdTable.insert("marked", IN_QUEUE, IN_QUEUE + 10));
        Workload.sendEvents(gateway, IN_QUEUE);
        // These are retries, whose first tries have been stored.
        Workload.sendOthers(gateway, IN_LOG);

        List<ClusterMember> members = workload.cluster().members();
        members.forEach(ClusterMember::close);
        members.forEach(ClusterMember::start);
    }

    /** The first record of a run starts a segment. Small ones after it are written to the journal alone. */
    private static void fillJournal(Workload workload) throws IOException {
        Producer gateway = workload.gateway();
        gateway.run(IdTable.insert("marked", IN_QUEUE + 10, IN_QUEUE + 12));
        Workload.sendEvents(gateway, IN_SNAPSHOT);
        Path queues = workload.cluster().gateway().folder().resolve("queues").resolve("default");
        Map<Path, String> before = Releases.contentsOf(queues);

        gateway.run(IdTable.insert("marked", IN_JOURNAL, IN_JOURNAL + 12));
        Workload.sendEvents(gateway, IN_JOURNAL);

        assertThat(atRest(queues).equals(before)).as("no segment has grown").isTrue();
    }

    /** Files that are read one by one show a single instant only if nothing writes meanwhile. */
    private static Map<Path, String> atRest(Path root) {
        AtomicReference<Map<Path, String>> last = new AtomicReference<>(Map.of());
        return await().pollInterval(Duration.ofSeconds(3))
                .ignoreExceptions()
                .until(() -> Releases.contentsOf(root), files -> files.equals(last.getAndSet(files)));
    }

    private static IntStream shards() {
        return IntStream.rangeClosed(1, SHAPE.shards());
    }

    private static long logEnd(Workload workload, int shard) {
        return znode(workload, shard, "log").getChildren().stream()
                .mapToLong(position -> Long.parseLong(position) + 1)
                .max()
                .orElseThrow();
    }

    private static long snapshotPosition(Workload workload, int shard) {
        return JsonMapper.shared()
                .readTree(znode(workload, shard, "snapshot").getData())
                .findPath("position")
                .asLong();
    }

    private static DataNode znode(Workload workload, int shard, String name) {
        return workload.cluster()
                .zooKeeper()
                .server()
                .getZKDatabase()
                .getNode("/shardgate/my_cluster/shards/" + shard + "/" + name);
    }
}
