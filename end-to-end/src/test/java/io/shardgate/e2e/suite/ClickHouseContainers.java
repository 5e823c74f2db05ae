package io.shardgate.e2e.suite;

import io.shardgate.e2e.fixture.ClickHouseCluster;
import io.shardgate.e2e.fixture.ClickHouseProcess;
import io.shardgate.e2e.fixture.Producer;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.testcontainers.containers.GenericContainer;
import org.testcontainers.containers.Network;
import org.testcontainers.containers.wait.strategy.Wait;
import org.testcontainers.images.builder.Transferable;
import org.testcontainers.lifecycle.Startables;
import org.testcontainers.utility.MountableFile;

/**
 * Three servers of ClickHouse's official image, with ZooKeeper. They are the shards of {@code my_cluster}, and the
 * replicas of the one shard of {@code mirrored}.
 */
final class ClickHouseContainers implements AutoCloseable {
    private static final int PORT = 8123;
    private static final String CONFIGURATION = """
            <clickhouse>
              <zookeeper><node><host>zookeeper</host><port>2181</port></node></zookeeper>
              <macros><shard>%4$d</shard><replica>ch%4$d</replica></macros>
              <interserver_http_host>ch%4$d</interserver_http_host>
              <remote_servers>
                <my_cluster><shard>%1$s</shard><shard>%2$s</shard><shard>%3$s</shard></my_cluster>
                <mirrored><shard><internal_replication>true</internal_replication>%1$s%2$s%3$s</shard></mirrored>
              </remote_servers>
            </clickhouse>
            """;

    private final Network network = Network.newNetwork();
    private final GenericContainer<?> zooKeeper = new GenericContainer<>("zookeeper:3.9")
            .withNetwork(network)
            .withNetworkAliases("zookeeper")
            .withExposedPorts(2181);
    private final List<GenericContainer<?>> servers = IntStream.rangeClosed(1, ClickHouseCluster.SHARDS)
            .<GenericContainer<?>>mapToObj(this::server)
            .toList();

    ClickHouseContainers() {
        zooKeeper.start();
        Startables.deepStart(servers).join();
    }

    List<URI> urls() {
        return servers.stream()
                .map(server -> URI.create("http://" + server.getHost() + ":" + server.getMappedPort(PORT)))
                .toList();
    }

    /** A client of each server. */
    List<Producer> in(String database) {
        return urls().stream()
                .map(url -> new Producer(() -> url, database, Map.of()))
                .toList();
    }

    @Override
    public void close() {
        servers.forEach(GenericContainer::close);
        zooKeeper.close();
        network.close();
    }

    private GenericContainer<?> server(int number) {
        String configuration = CONFIGURATION.formatted(replica(1), replica(2), replica(3), number);
        return new GenericContainer<>("clickhouse/clickhouse-server:26.7")
                .withNetwork(network)
                .withNetworkAliases("ch" + number)
                // The image would otherwise keep the user default, which has no password, to the container's loopback.
                .withEnv("CLICKHOUSE_SKIP_USER_SETUP", "1")
                .withEnv("DELIVERY_PASSWORD", ClickHouseProcess.DELIVERY_PASSWORD)
                .withCopyToContainer(Transferable.of(configuration), "/etc/clickhouse-server/config.d/cluster.xml")
                .withCopyToContainer(
                        MountableFile.forHostPath(ClickHouseProcess.DELIVERY_ACCOUNT),
                        "/etc/clickhouse-server/users.d/delivery.xml")
                .withExposedPorts(PORT)
                .waitingFor(Wait.forHttp("/ping"));
    }

    private static String replica(int number) {
        return "<replica><host>ch" + number + "</host><port>9000</port></replica>";
    }
}
