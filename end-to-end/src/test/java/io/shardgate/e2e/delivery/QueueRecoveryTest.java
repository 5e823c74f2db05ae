package io.shardgate.e2e.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.io.DurableFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("slow")
class QueueRecoveryTest {
    @RegisterExtension
    final TestCluster cluster = new TestCluster();

    @Test
    void losesOnlyTheRecordsThatAreDamagedAndKeepsCountingThem() throws IOException {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events");
        for (int id = 0; id < 300; id += 3) {
            gateway.run(IdTable.insert("events", id, id + 1));
        }
        Path folder = Path.of(IdTable.queued(gateway, 1, "data_path"));
        cluster.local().gateway().close();

        Path segment = segmentIn(folder);
        byte[] bytes = Files.readAllBytes(segment);
        bytes[bytes.length / 2] ^= 1;
        Files.write(segment, Arrays.copyOf(bytes, bytes.length - 5));
        cluster.local().gateway().start();
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");

        IdTable.awaitDrained(gateway);
        assertThat(IdTable.idsAt(cluster.node(1, 2))).hasSize(98).doesNotHaveDuplicates();
        cluster.local().gateway().close();
        cluster.local().gateway().start();
        assertThat(IdTable.queued(gateway, 1, "broken_data_files")).isEqualTo("2");
        assertThat(gateway.get("/actuator/health").toString()).contains("DEGRADED", "2 damaged records");

        DurableFiles.deleteTree(folder.resolve("broken"));
        assertThat(IdTable.queued(gateway, 1, "broken_data_files")).isEqualTo("0");
    }

    /** As a gateway that died before it freed its records, or a sender that stalled while the window moved on. */
    @Test
    void storesNothingTwiceWhenAQueueIsSentAgainLongAfter() throws IOException {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway, "ReplicatedMergeTree ORDER BY id SETTINGS replicated_deduplication_window = 1");
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events;" + IdTable.insert("events", 0, 3));
        Path folder = Path.of(IdTable.queued(gateway, 1, "data_path"));
        Path segment = segmentIn(folder);
        byte[] delivered = Files.readAllBytes(segment);
        gateway.run("SYSTEM FLUSH DISTRIBUTED events");
        await("a quiet queue frees its last file").until(() -> !Files.exists(segment));
        gateway.inForeground().run(IdTable.insert("events", 3, 6) + ";" + IdTable.insert("events", 6, 9));
        cluster.local().gateway().close();

        Files.write(segment, delivered);
        DurableFiles.deleteTree(folder.resolve("to-any"));
        double resent = resentPieces();
        cluster.local().gateway().start();
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");

        await().until(() -> resentPieces() == resent + 1);
        IdTable.assertStoredOnce(cluster, 9);
    }

    @Test
    void deliversAQueueWhoseTableWasDroppedAndThenRemovesIt() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        gateway.run("SYSTEM STOP DISTRIBUTED SENDS events;" + IdTable.insert("events", 0, 9));
        Path folder = Path.of(IdTable.queued(gateway, 1, "data_path"));

        gateway.run("DROP TABLE events");

        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, 9);
        await().until(() -> !Files.exists(folder));
    }

    @Test
    void keepsAStopThatWasGivenAfterTheTableWasDropped() {
        Producer gateway = cluster.gateway();
        IdTable.create(gateway);
        cluster.stopShard(1);
        gateway.run(IdTable.insert("events", 0, 9) + "; DROP TABLE events; SYSTEM STOP DISTRIBUTED SENDS events");

        cluster.startShard(1);
        gateway.run("CREATE TABLE other (id UInt64) ENGINE = Null");

        assertThat(IdTable.queued(gateway, 1, "is_blocked, data_files")).isEqualTo("1\t1");
        gateway.run("SYSTEM START DISTRIBUTED SENDS events");
        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster, 9);
    }

    private double resentPieces() {
        return cluster.local()
                .node(1, 1)
                .bean(MeterRegistry.class)
                .counter("shardgate.node.pieces", "outcome", "resent")
                .count();
    }

    private static Path segmentIn(Path queue) throws IOException {
        return DurableFiles.list(queue).stream()
                .filter(file -> file.toString().endsWith(".log"))
                .findAny()
                .orElseThrow();
    }
}
