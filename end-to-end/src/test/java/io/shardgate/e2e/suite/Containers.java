package io.shardgate.e2e.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.github.dockerjava.api.DockerClient;
import com.github.dockerjava.api.model.ExposedPort;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.ImageFromDockerfile;
import org.testcontainers.kafka.KafkaContainer;
import org.testcontainers.lifecycle.Startables;
import tools.jackson.databind.JsonNode;

/** The Dockerfile's images beside the official ZooKeeper and Kafka. A member that is stopped is killed. */
final class Containers implements Deployment, AutoCloseable {
    private static final int PORT = 8123;
    private static final String KAFKA_INSIDE = "kafka:19092";
    private static final Duration STARTUP = Duration.ofMinutes(3);

    private final DockerClient docker = DockerClientFactory.instance().client();
    private final Network network = Network.newNetwork();
    private final ImageFromDockerfile gatewayImage = image("gateway");
    private final GenericContainer<?> zooKeeper =
            new GenericContainer<>("zookeeper:3.9").withNetwork(network).withNetworkAliases("zookeeper");
    private final KafkaContainer kafka =
            new KafkaContainer("apache/kafka:4.1.0").withNetwork(network).withListener(KAFKA_INSIDE);
    private final GenericContainer<?> gateway = app(gatewayImage, "gateway");
    private final Map<String, GenericContainer<?>> nodes = new HashMap<>();
    private int databases;

    Containers() {
        ImageFromDockerfile nodeImage = image("node");
        for (int shard = 1; shard <= TestCluster.SHARDS; shard++) {
            for (int replica = 1; replica <= TestCluster.REPLICAS; replica++) {
                String name = nameOf(shard, replica);
                nodes.put(
                        name,
                        app(
                                nodeImage,
                                name,
                                "--shardgate.node.shard=" + shard,
                                "--shardgate.node.replica=" + name,
                                "--shardgate.node.url=http://" + name + ":" + PORT));
            }
        }
        zooKeeper.start();
        Startables.deepStart(Stream.concat(Stream.of(kafka, gateway), nodes.values().stream()))
                .join();
    }

    void useNewDatabase() {
        databases++;
        gateway().client().run("CREATE DATABASE " + gateway().database());
    }

    @Override
    public Producer gateway() {
        return clientOf(gateway);
    }

    @Override
    public Producer node(int shard, int replica) {
        return clientOf(nodes.get(nameOf(shard, replica)));
    }

    @Override
    public void withoutShard(int shard, Runnable action) {
        List<GenericContainer<?>> replicas = List.of(nodes.get(nameOf(shard, 1)), nodes.get(nameOf(shard, 2)));
        without(replicas, action);
        replicas.forEach(this::awaitHealthy);
    }

    @Override
    public void withoutZooKeeper(Runnable action) {
        without(List.of(zooKeeper), action);
        awaitHealthy(gateway);
        nodes.values().forEach(this::awaitHealthy);
    }

    @Override
    public void restartGateway() {
        without(List.of(gateway), () -> {});
        awaitHealthy(gateway);
    }

    @Override
    public String kafka() {
        return kafka.getBootstrapServers();
    }

    @Override
    public AutoCloseable read(String topic) {
        GenericContainer<?> reader = app(
                gatewayImage,
                "reader",
                "--spring.kafka.bootstrap-servers=" + KAFKA_INSIDE,
                "--shardgate.kafka.sources[0].topics=" + topic,
                "--shardgate.kafka.sources[0].table=" + gateway().database() + ".events");
        reader.start();
        return () -> {
            // A kill would leave a sign of life that the next test's DDL waits for.
            docker.stopContainerCmd(reader.getContainerId()).exec();
            reader.close();
        };
    }

    @Override
    public void close() {
        gateway.close();
        nodes.values().forEach(GenericContainer::close);
        kafka.close();
        zooKeeper.close();
        network.close();
    }

    private GenericContainer<?> app(ImageFromDockerfile image, String name, String... arguments) {
        return new GenericContainer<>(image)
                .withNetwork(network)
                .withNetworkAliases(name)
                .withCommand(arguments)
                .withEnv("JDK_JAVA_OPTIONS", "-Xmx512m")
                .withEnv("SHARDGATE_ZOOKEEPER_CONNECT", "zookeeper:2181")
                .withEnv("SHARDGATE_SECURITY_ALLOWANONYMOUS", "true")
                .withExposedPorts(PORT)
                .waitingFor(Wait.forHealthcheck().withStartupTimeout(STARTUP));
    }

    /** Testcontainers' own stop would remove the containers, and their data with them. */
    private void without(List<GenericContainer<?>> members, Runnable action) {
        members.forEach(member ->
                docker.stopContainerCmd(member.getContainerId()).withTimeout(0).exec());
        try {
            action.run();
        } finally {
            members.forEach(
                    member -> docker.startContainerCmd(member.getContainerId()).exec());
        }
    }

    private void awaitHealthy(GenericContainer<?> member) {
        await().atMost(STARTUP).ignoreExceptions().untilAsserted(() -> {
            JsonNode components = clientOf(member).get("/actuator/health").required("components");
            assertThat(List.of("inserts", "zooKeeper"))
                    .allMatch(name ->
                            components.get(name).get("status").asString().equals("UP"));
        });
    }

    /** The published port changes with each start. */
    private Producer clientOf(GenericContainer<?> member) {
        Supplier<URI> url = () -> URI.create("http://" + member.getHost() + ":"
                + member.getCurrentContainerInfo()
                        .getNetworkSettings()
                        .getPorts()
                        .getBindings()
                        .get(ExposedPort.tcp(PORT))[0]
                        .getHostPortSpec());
        return new Producer(url, "test" + databases, Map.of());
    }

    private static ImageFromDockerfile image(String target) {
        return new ImageFromDockerfile()
                .withDockerfile(Path.of("..", "Dockerfile").toAbsolutePath().normalize())
                .withTarget(target);
    }

    private static String nameOf(int shard, int replica) {
        return "s" + shard + "r" + replica;
    }
}
