package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.local.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Kafka 2.7, the last without topic IDs, in a JVM of its own. The profile {@code processes} copies its jars. */
final class OldServer implements Broker.Server {
    private static final Path JARS = Path.of("target", "kafka-2.7");

    private final EmbeddedZooKeeper zooKeeper;
    private final Path properties;
    private final Path log;
    private Process process;

    OldServer(Path folder, String address, String settings) throws IOException {
        zooKeeper = new EmbeddedZooKeeper(folder.resolve("zookeeper"));
        zooKeeper.start();
        log = folder.resolve("log");
        properties = Files.writeString(
                folder.resolve("server.properties"), settings + """
                broker.id=1
                listeners=PLAINTEXT://%s
                zookeeper.connect=%s
                """.formatted(address, zooKeeper.address()));
    }

    @Override
    public void start() throws IOException {
        process = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        JARS + "/*",
                        "kafka.Kafka",
                        properties.toString())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        await().until(() -> !process.isAlive() || Files.readString(log).contains("[KafkaServer id=1] started"));
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    @Override
    public void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    public void close() throws IOException {
        process.destroyForcibly().onExit().join();
        zooKeeper.close();
    }
}
