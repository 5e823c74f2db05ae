package io.shardgate.e2e.disks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.shardgate.e2e.fixture.AppProcess;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives a node a small file system of its own, in a Linux mount namespace, and fills it. */
class FullDiskIT {
    private static final Path NODE = Path.of("..", "shard-node-app", "target", "shard-node-app-exec.jar");

    @TempDir
    Path root;

    @Test
    void aNodeRecoversUnaidedOnceItsDiskIsFreed() throws IOException {
        Path data = Files.createDirectories(root.resolve("node/data"));
        List<String> launcher = List.of(
                "unshare", "-rm", "sh", "-c", "mount -t tmpfs -o size=32m none \"$0\" && exec \"$@\"", data.toString());
        assumeTrue(runs(launcher), "This system lets no user mount a file system");
        try (LocalCluster cluster = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of())) {
            cluster.zooKeeper().start();
            Producer gateway = Producer.of(cluster.gateway().start(), "default");
            Map<String, String> properties = Map.of("shardgate.node.shard", "1", "shardgate.node.replica", "s1r1");
            try (AppProcess process = new AppProcess(
                    launcher, NODE, root.resolve("node"), cluster.zooKeeper().address(), "256m", properties)) {
                URI address = process.awaitReady();
                assertThat(Files.readAllLines(Path.of("/proc/" + process.pid() + "/maps")))
                        .as("a killed node leaves no library behind")
                        .filteredOn(mapping -> mapping.contains("librocksdbjni"))
                        .isNotEmpty()
                        .allMatch(mapping -> mapping.endsWith("(deleted)"));
                fillAndFree(
                        gateway,
                        new Producer(() -> address, "default", Map.of()),
                        Path.of("/proc/" + process.pid() + "/root" + data, "filler"));
            }
        }
    }

    private static void fillAndFree(Producer gateway, Producer node, Path filler) throws IOException {
        IdTable.createDeduplicating(gateway);
        node.run("CREATE TABLE plain (id UInt64) ENGINE = MergeTree ORDER BY id; INSERT INTO plain VALUES (0)");
        gateway.inForeground().run(IdTable.insert("events", 0, 10));

        assertThatThrownBy(() -> Files.write(filler, new byte[32 << 20])).hasMessageContaining("No space");
        gateway.run(IdTable.insert("events", 10, 20));
        assertThat(node.withToken("second").send("INSERT INTO plain VALUES (1)").statusCode())
                .isEqualTo(503);
        // DDL goes on, and each statement gives H2 something to write, until its file would have to grow.
        AtomicInteger tables = new AtomicInteger();
        await().until(() -> {
            gateway.run("CREATE TABLE made_while_full" + tables.incrementAndGet() + " AS plain");
            return node.get("/actuator/health")
                    .at("/components/catalog")
                    .toString()
                    .contains("No space");
        });
        assertThat(node.get("/actuator/health")
                        .at("/components/zooKeeper/status")
                        .asString())
                .isEqualTo("UP");
        assertThat(node.count("plain")).isEqualTo(1);
        assertThat(node.call("GET", "/actuator/health/liveness").statusCode()).isEqualTo(200);

        Files.delete(filler);
        await().until(() ->
                node.get("/actuator/health").get("status").asString().equals("UP"));
        gateway.run("CREATE TABLE made_afterwards AS plain");
        await().until(() ->
                node.withToken("second").send("INSERT INTO plain VALUES (1)").statusCode() == 200);
        assertThat(node.count("plain")).isEqualTo(2);
        IdTable.awaitDrained(gateway);
        gateway.inForeground().run(IdTable.insert("events", 10, 20));
        assertThat(gateway.count("events")).isEqualTo(20);
    }

    private static boolean runs(List<String> launcher) {
        try {
            return new ProcessBuilder(Stream.concat(launcher.stream(), Stream.of("true"))
                                    .toList())
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException absent) {
            return false;
        }
    }
}
