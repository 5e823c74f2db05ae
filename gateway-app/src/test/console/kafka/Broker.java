import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;

/**
 * A Kafka broker on loopback, with the topics {@code clicks} and {@code clicks.dead}. It takes a folder and two ports.
 * Each line of its input becomes a record of {@code clicks}, in its two partitions by turns. It ends with its input.
 */
final class Broker {
    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createDirectories(Path.of(arguments[0]));
        String address = "127.0.0.1:" + arguments[1];
        start(folder, address, "127.0.0.1:" + arguments[2]);

        Map<String, Object> client = Map.of("bootstrap.servers", address);
        try (Admin admin = Admin.create(client)) {
            admin.createTopics(List.of(new NewTopic("clicks", 2, (short) 1), new NewTopic("clicks.dead", 1, (short) 1)))
                    .all()
                    .get();
        }
        var producer = new KafkaProducer<>(client, new StringSerializer(), new StringSerializer());
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        int sent = 0;
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            producer.send(new ProducerRecord<>("clicks", sent++ % 2, null, line)).get();
        }
        Runtime.getRuntime().halt(0);
    }

    private static void start(Path folder, String address, String controller) throws Exception {
        String settings = """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@%2$s
                log.dirs=%3$s
                log.cleaner.enable=false
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                group.initial.rebalance.delay.ms=0
                """.formatted(address, controller, folder.resolve("data"));
        Path file = Files.writeString(folder.resolve("server.properties"), settings);
        StorageTool.execute(new String[] {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file}, System.out);
        Properties properties = new Properties();
        properties.load(new StringReader(settings));
        new KafkaRaftServer(KafkaConfig.fromProps(properties, false), Time.SYSTEM).startup();
    }
}
