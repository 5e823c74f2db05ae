package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.shardgate.local.ReservedPort;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/**
 * Today's Kafka, in this JVM. Spring's {@code EmbeddedKafkaKraftBroker} runs the same server, but binds its controller's
 * port on every interface whatever the listeners say.
 */
final class KraftServer implements Broker.Server {
    private final ReservedPort controllerPort = ReservedPort.any();
    private final Properties properties = new Properties();
    private KafkaRaftServer server;

    KraftServer(Path folder, String address, String settings) throws IOException {
        String all = settings + """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                """.formatted(address, "127.0.0.1:" + controllerPort.number());
        properties.load(new StringReader(all));
        Path file = Files.writeString(folder.resolve("server.properties"), all);
        String[] arguments = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
        assertThat(StorageTool.execute(arguments, new PrintStream(OutputStream.nullOutputStream(), false, UTF_8)))
                .isZero();
    }

    @Override
    public void start() {
        server = new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM);
        server.startup();
    }

    @Override
    public void stop() {
        server.shutdown();
        server.awaitShutdown();
    }

    @Override
    public void close() throws IOException {
        stop();
        controllerPort.close();
    }
}
