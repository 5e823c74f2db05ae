package io.shardgate.e2e.shard;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.error.ErrorCode;
import io.shardgate.io.DurableFiles;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** These change a cluster for good, so each has a small one of its own. */
@Tag("slow")
class ClusterChangeTest {
    @TempDir
    Path root;

    @Test
    void addsAShardUnderANewRevisionAndMovesNoRows() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of()).start()) {
            Producer gateway = Producer.of(cluster.gateway(), "default").inForeground();
            IdTable.create(gateway);
            gateway.run(IdTable.insert("events", 0, 4));

            cluster.node(2, 1).start();
            cluster.gateway("same-revision")
                    .with("shardgate.cluster.shard-weights", "1,2")
                    .start();
            assertThat(Producer.of(cluster.gateway("same-revision"), "default")
                            .get("/actuator/health")
                            .toString())
                    .contains("Raise shardgate.cluster.revision");
            cluster.gateway("same-revision").close();
            cluster.gateway("same-revision")
                    .with("shardgate.cluster.revision", 2)
                    .start();
            await().until(() -> gateway.get("/api/v1/cluster").path("revision").asInt() == 2);
            gateway.run(IdTable.insert("events", 4, 10));

            assertThat(gateway.run("SELECT id FROM events WHERE _shard_num = 2 ORDER BY id"))
                    .isEqualTo("4\n5\n7\n8");
            assertThat(gateway.count("events")).isEqualTo(10);
        }
    }

    @Test
    void restoresZooKeeperFromTheReplicaThatGotFurthest() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 2), 0, Map.of()).start()) {
            Producer gateway = Producer.of(cluster.gateway(), "default");
            Producer behind = Producer.of(cluster.node(1, 1), "default");
            IdTable.createDeduplicating(gateway);
            gateway.inForeground().run(IdTable.insert("events", 0, 2));
            cluster.node(1, 1).close();
            gateway.inForeground().run(IdTable.insert("events", 2, 4));
            cluster.members().forEach(ClusterMember::close);
            cluster.zooKeeper().stop();

            DurableFiles.deleteTree(cluster.zooKeeper().folder());
            cluster.zooKeeper().start();
            cluster.members().forEach(ClusterMember::launch);
            gateway.run(IdTable.insert("events", 4, 6));
            await().until(() -> behind.get("/actuator/health").toString().contains("SYSTEM RESTORE REPLICA"));
            assertThat(behind.refusalOf("INSERT INTO events_local VALUES (9)").code())
                    .isEqualTo(ErrorCode.TABLE_IS_READ_ONLY);

            await().ignoreExceptions()
                    .until(() ->
                            behind.run("SYSTEM RESTORE REPLICA events_local").isEmpty());

            gateway.run(IdTable.insert("events", 2, 4));
            IdTable.awaitDrained(gateway);
            await().ignoreExceptions()
                    .untilAsserted(() -> assertThat(IdTable.idsAt(behind)).containsExactly(0L, 1L, 2L, 3L, 4L, 5L));
        }
    }

    @Test
    void restoresZooKeeperAfterDroppingAReplicaThatWasLostWithIt() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 2), 0, Map.of()).start()) {
            Producer survivor = Producer.of(cluster.node(1, 1), "default");
            IdTable.create(survivor);
            survivor.run(IdTable.insert("events_local", 0, 2));
            cluster.members().forEach(ClusterMember::close);
            cluster.zooKeeper().stop();
            DurableFiles.deleteTree(cluster.zooKeeper().folder());
            cluster.zooKeeper().start();
            cluster.node(1, 1).launch();

            await().until(() -> survivor.refusalOf("SYSTEM RESTORE REPLICA events_local")
                    .message()
                    .contains("SYSTEM DROP REPLICA"));
            survivor.run("SYSTEM DROP REPLICA 's1r2'; SYSTEM RESTORE REPLICA events_local;"
                    + IdTable.insert("events_local", 2, 3));

            assertThat(IdTable.idsAt(survivor)).containsExactly(0L, 1L, 2L);
        }
    }

    @Test
    void refusesADataFolderThatIsAnothersOrInUse() throws IOException {
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of()).start()) {
            ClusterMember intruder = cluster.node(1, 2)
                    .with("shardgate.data-dir", cluster.node(1, 1).folder());

            assertThatThrownBy(intruder::start).hasStackTraceContaining("is in use by another process");
            cluster.node(1, 1).close();
            assertThatThrownBy(intruder::start).hasStackTraceContaining("belongs to replica s1r1 of shard 1");
        }
    }
}
