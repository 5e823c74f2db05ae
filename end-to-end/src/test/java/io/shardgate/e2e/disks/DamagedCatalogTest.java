package io.shardgate.e2e.disks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.ClusterView;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.io.DurableFiles;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Damages real H2 files, in a shard of one replica so that no peer can hide a loss. */
@Tag("slow")
class DamagedCatalogTest {
    @TempDir
    Path root;

    private LocalCluster cluster;
    private Producer gateway;
    private ClusterMember node;

    enum Damage {
        LATEST_CHUNKS_ZEROED,
        EMPTIED,
        HEADERS_OVERWRITTEN;

        void applyTo(ClusterMember member) throws IOException {
            try (RandomAccessFile file = new RandomAccessFile(
                    member.folder().resolve("catalog.mv.db").toFile(), "rw")) {
                switch (this) {
                    case EMPTIED -> file.setLength(0);
                    case HEADERS_OVERWRITTEN -> file.write("?".repeat(8192).getBytes(UTF_8));
                    case LATEST_CHUNKS_ZEROED -> {
                        file.seek(file.length() / 2);
                        file.write(new byte[(int) file.length() / 2]);
                    }
                }
            }
        }
    }

    @BeforeEach
    void start() throws IOException {
        cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of("shardgate.node.snapshot-entries", 8))
                .start();
        gateway = Producer.of(cluster.gateway(), "default");
        node = cluster.node(1, 1);
        IdTable.create(gateway, "MergeTree ORDER BY id");
    }

    @AfterEach
    void stop() throws IOException {
        cluster.close();
    }

    @Test
    void aNodeSaysThatItsCatalogWentBackAndKeepsEveryRowAndToken() throws IOException {
        gateway.run("CREATE TABLE shared (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id");
        int rows = 0;
        for (Damage damage : Damage.values()) {
            for (int end = rows + 12; rows < end; rows++) {
                insert(rows);
            }
            Producer.of(node, "default").run(IdTable.insert("shared", rows - 12, rows));
            node.close();
            damage.applyTo(node);
            startNode();

            assertThat(healthOf(node)).as("%s", damage).contains("DEGRADED", "found damaged");
            insert(0);
            insert(rows - 1);
            assertThat(gateway.count("events")).as("%s", damage).isEqualTo(rows);
            assertThat(Producer.of(node, "default").count("shared")).isEqualTo(rows);
            DurableFiles.deleteTree(node.folder().resolve("damaged"));
            assertThat(healthOf(node)).doesNotContain("found damaged");
        }

        // The catalog is whole again, and now has to make up for the copy.
        node.close();
        DurableFiles.deleteTree(node.folder().resolve("block-ids"));
        startNode();
        assertThat(gateway.count("events")).isEqualTo(rows);
    }

    @Test
    void aNodeThatHasLostBothCopiesOfItsLogDeletesNothingAndDoesNotStart() throws IOException {
        insert(1);
        node.close();
        List<Path> parts = partsOf(node);
        Damage.EMPTIED.applyTo(node);
        DurableFiles.deleteTree(node.folder().resolve("block-ids"));

        for (int attempt = 0; attempt < 2; attempt++) {
            assertThatThrownBy(node::start)
                    .rootCause()
                    .hasMessageContainingAll(
                            "lost its latest commits", parts.get(0).toString());
        }
        assertThat(partsOf(node)).isEqualTo(parts);

        Files.move(node.folder().resolve("parts/local"), root.resolve("saved"));
        startNode();
        insert(2);
        assertThat(gateway.run("SELECT id FROM events")).isEqualTo("2");
    }

    @Test
    void aGatewaySetsItsCatalogAsideAndDeliversItsQueue() throws IOException {
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS; " + IdTable.insert("events", 0, 10));
        cluster.gateway().close();
        Damage.HEADERS_OVERWRITTEN.applyTo(cluster.gateway());
        cluster.gateway().start();

        assertThat(healthOf(cluster.gateway())).contains("found damaged");
        gateway.run("SYSTEM START DISTRIBUTED SENDS");
        IdTable.awaitDrained(gateway);
        assertThat(gateway.count("events")).isEqualTo(10);
    }

    @Test
    void aNodeWithoutItsCatalogStillKnowsItsCluster() throws IOException {
        node.close();
        Damage.EMPTIED.applyTo(node);
        try (LocalCluster other = new LocalCluster(root.resolve("other"), new LocalCluster.Shape(1, 1), 0, Map.of())) {
            other.zooKeeper().start();
            node.with("shardgate.zookeeper.connect", other.zooKeeper().address())
                    .launch();

            await().until(() -> Producer.of(node, "default")
                    .get("/actuator/health")
                    .toString()
                    .contains("and ZooKeeper is empty"));
            assertThat(node.bean(ClusterView.class).hasJoined()).isFalse();
        }
    }

    @Test
    void aStateThatOnlyARestartMendsFailsLiveness() throws IOException, SQLException {
        Producer direct = Producer.of(node, "default");
        insert(1);
        assertThat(direct.call("GET", "/actuator/health/liveness").statusCode()).isEqualTo(200);
        try (Connection h2 = DriverManager.getConnection(
                        "jdbc:h2:file:" + node.folder().resolve("catalog"));
                java.sql.Statement statement = h2.createStatement()) {
            statement.execute("SHUTDOWN IMMEDIATELY");
        }
        Damage.HEADERS_OVERWRITTEN.applyTo(node);

        assertThat(direct.send(IdTable.insert("events_local", 2, 3)).statusCode())
                .isEqualTo(503);
        assertThat(direct.call("GET", "/actuator/health/liveness").statusCode()).isEqualTo(503);

        node.close();
        startNode();
        assertThat(IdTable.idsAt(direct)).containsExactly(1L);
    }

    /** It gets another port, which the gateway has to hear of. */
    private void startNode() {
        String url = node.start().url().toString();
        ClusterView view = cluster.gateway().bean(ClusterView.class);
        await().until(() -> view.topology().replicasOf(1).get(0).url().equals(url));
    }

    private void insert(long id) {
        gateway.inForeground().withToken("row" + id).run(IdTable.insert("events", id, id + 1));
    }

    private static String healthOf(ClusterMember member) {
        return Producer.of(member, "default")
                .get("/actuator/health")
                .at("/components/catalog")
                .toString();
    }

    private static List<Path> partsOf(ClusterMember member) throws IOException {
        try (Stream<Path> files = Files.walk(member.folder().resolve("parts/local"))) {
            return files.filter(Files::isRegularFile).sorted().toList();
        }
    }
}
