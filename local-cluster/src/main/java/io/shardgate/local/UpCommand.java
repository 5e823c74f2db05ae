package io.shardgate.local;

import static java.util.Objects.requireNonNullElse;

import io.shardgate.cluster.membership.DdlExecutor;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.io.DataFolder;
import io.shardgate.schema.ddl.SchemaChange;
import io.shardgate.sql.ast.Statement;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a local cluster until the process is told to stop. */
@Command(
        name = "up",
        description = "Run ZooKeeper, a gateway and the shard nodes on loopback, until Ctrl-C.",
        sortOptions = false)
class UpCommand implements Callable<Integer> {
    private static final LocalCluster.Shape DEFAULT_SHAPE = new LocalCluster.Shape(3, 2);
    private static final int MAX_NODES = 64;
    private static final int USUAL_PORT = 8123;
    private static final int USUAL_TCP_PORT = 9000;

    @Option(
            names = "--shards",
            paramLabel = "N",
            description = "Shards: as the data has, or 3. More can be added later.")
    @Nullable
    Integer shards;

    @Option(names = "--replicas", paramLabel = "N", description = "Replicas of each shard: as the data has, or 2.")
    @Nullable
    Integer replicas;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The gateway's HTTP port; the nodes take those after it. Default: 8123.")
    int port = USUAL_PORT;

    @Option(
            names = "--tcp-port",
            paramLabel = "PORT",
            description = "The gateway's port for the native protocol. Default: 9000, or any free port if that is busy"
                    + " or --port is not 8123.")
    @Nullable
    Integer tcpPort;

    @Option(
            names = "--data",
            paramLabel = "FOLDER",
            description = "Where the cluster keeps its data. Default: data/local.")
    Path data = Path.of("data", "local");

    @Option(
            names = {"-p", "--property"},
            paramLabel = "NAME=VALUE",
            description = "A Spring property for the gateway and the nodes.")
    Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--kafka",
            paramLabel = "HOST:PORT",
            description = "Kafka's bootstrap servers, for the sources that -p describes. See docs/kafka.md.")
    @Nullable
    String kafka;

    @Override
    public Integer call() throws IOException, InterruptedException {
        LocalCluster.Shape shape = shape();
        int nativePort = chooseTcpPort(shape);
        checkPorts(shape);
        useKafka();
        boolean isNew = !Files.exists(data.resolve("gateway"));
        try (FileChannel ignored = DataFolder.lock(Files.createDirectories(data))) {
            Path log = data.resolve("shardgate.log");
            LogFile.writeTo(log);
            System.out.printf("Starting ZooKeeper, a gateway and %d nodes...%n", shape.nodes());
            LocalCluster cluster = new LocalCluster(data, shape, port, properties);
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(cluster), "stop"));
            cluster.start(member -> {
                if (member.equals(cluster.gateway())) {
                    member.with(LocalCluster.TCP_PORT, nativePort);
                }
            });
            if (isNew) {
                createDatabase(cluster.gateway(), "analytics");
            }
            System.out.println();
            for (ClusterMember member : cluster.members()) {
                System.out.printf("  %-10s %s  native port %d%n", member.name(), member.url(), member.tcpPort());
            }
            listSources(cluster);
            System.out.printf(
                    "  %-10s %s%n  %-10s %s%n  %-10s %s%n%n",
                    "zookeeper", cluster.zooKeeper().address(), "data", data, "log", log);
            if (staysUpAfter(cluster)) {
                System.out.println("Ready. Ctrl-C stops it, and the data stays.");
                Thread.currentThread().join();
            }
            return 0;
        }
    }

    /** Runs the command's own work on the started cluster, and returns whether the cluster should stay up. */
    boolean staysUpAfter(LocalCluster cluster) {
        return true;
    }

    /** Calls the interpreter directly, because over HTTP the gateway may ask for a password that this command lacks. */
    private static void createDatabase(ClusterMember gateway, String name) {
        Statement.Ddl create = new Statement.CreateDatabase(name, /* ifNotExists= */ true, "");
        gateway.bean(DdlExecutor.class)
                .apply(schema -> SchemaChange.apply(schema, create, name, (query, known) -> List.of()));
    }

    private LocalCluster.Shape shape() {
        int storedShards = countWhileStored(shard -> LocalCluster.nameOf(shard, 1));
        int storedReplicas = countWhileStored(replica -> LocalCluster.nameOf(1, replica));
        LocalCluster.Shape usual =
                storedShards == 0 ? DEFAULT_SHAPE : new LocalCluster.Shape(storedShards, storedReplicas);
        LocalCluster.Shape shape = new LocalCluster.Shape(
                requireNonNullElse(shards, usual.shards()), requireNonNullElse(replicas, usual.replicas()));
        if (shape.shards() < 1 || shape.replicas() < 1 || (long) shape.shards() * shape.replicas() > MAX_NODES) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "--shards and --replicas must be at least 1, and make at most " + MAX_NODES + " nodes");
        }
        if (shape.shards() < storedShards || shape.replicas() < storedReplicas) {
            throw ErrorCode.BAD_ARGUMENTS.exception(data + " holds " + storedShards + " shards of " + storedReplicas
                    + " replicas, and none can be left out. Choose another folder with --data");
        }
        return shape;
    }

    private void useKafka() {
        if (kafka == null) {
            return;
        }
        if (!kafka.matches("[^,\\s]+:\\d+(,[^,\\s]+:\\d+)*")) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "--kafka takes HOST:PORT, or several with commas, not '" + kafka + "'");
        }
        properties.put("spring.kafka.bootstrap-servers", kafka);
    }

    private void listSources(LocalCluster cluster) {
        List<KafkaSource> sources = cluster.gateway().bean(KafkaIngestion.class).sources();
        sources.forEach(source ->
                System.out.printf("  %-10s %s into %s%n", "kafka", String.join(", ", source.topics()), source.table()));
        if (kafka != null && sources.isEmpty()) {
            System.out.printf(
                    "  %-10s %s%n",
                    "kafka",
                    "no source. Add -p 'shardgate.kafka.sources[0].topics=NAME' and -p 'shardgate.kafka.sources[0].table=NAME'");
        }
    }

    private int countWhileStored(IntFunction<String> names) {
        return (int) IntStream.iterate(
                        1, number -> Files.isDirectory(data.resolve(names.apply(number))), number -> number + 1)
                .count();
    }

    private void checkPorts(LocalCluster.Shape shape) {
        if (port < 1 || port > 65_535 - shape.nodes()) {
            throw ErrorCode.BAD_ARGUMENTS.exception("--port must be from 1 to " + (65_535 - shape.nodes()));
        }
        for (int each = port; each <= port + shape.nodes(); each++) {
            if (!isFree(each)) {
                throw ErrorCode.BAD_ARGUMENTS.exception("Port " + each + " is busy, and the cluster needs " + port
                        + " to " + (port + shape.nodes()) + ". Stop what uses it, or choose others with --port");
            }
        }
    }

    /** Port 9000 goes with 8123. A second cluster leaves it alone, so that a client's defaults reach one cluster. */
    private int chooseTcpPort(LocalCluster.Shape shape) {
        if (properties.containsKey(LocalCluster.TCP_PORT)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "-p would give every process the same " + LocalCluster.TCP_PORT + ". Use --tcp-port");
        }
        if (tcpPort == null) {
            if (port != USUAL_PORT) {
                return 0;
            }
            if (!isFree(USUAL_TCP_PORT)) {
                System.out.println("Port 9000 is busy, so the native protocol takes another. --tcp-port chooses it.");
                return 0;
            }
            return USUAL_TCP_PORT;
        }
        if (tcpPort < 0 || tcpPort > 65_535 || (tcpPort >= port && tcpPort <= port + shape.nodes())) {
            throw ErrorCode.BAD_ARGUMENTS.exception("--tcp-port must be from 0 to 65535, and not one of HTTP's ports, "
                    + port + " to " + (port + shape.nodes()));
        }
        if (!isFree(tcpPort)) {
            throw ErrorCode.BAD_ARGUMENTS.exception(
                    "Port " + tcpPort + " is busy. Stop what uses it, or choose another with --tcp-port");
        }
        return tcpPort;
    }

    private static boolean isFree(int port) {
        try (ServerSocket probe = new ServerSocket()) {
            probe.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
            return true;
        } catch (IOException busy) {
            return false;
        }
    }

    private static void stop(LocalCluster cluster) {
        try {
            cluster.close();
        } catch (IOException failure) {
            System.err.println("shardgate: ZooKeeper did not stop cleanly: " + failure.getMessage());
        }
    }
}
