package io.shardgate.e2e.kafka;

import static java.nio.file.StandardOpenOption.WRITE;

import io.shardgate.io.DurableFiles;
import io.shardgate.local.ReservedPort;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A single broker on loopback, with its clients. */
public final class Broker implements AutoCloseable {
    private static final String SETTINGS = """
            auto.create.topics.enable=false
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            group.initial.rebalance.delay.ms=0
            group.min.session.timeout.ms=1000
            log.cleaner.dedupe.buffer.size=2097152
            """;

    private static final Map<String, Object> BATCHING = Map.of("batch.size", 256 << 10);

    private final ReservedPort port = ReservedPort.any();
    private final String address = "127.0.0.1:" + port.number();
    private final Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "kafka");
    private final Server server;
    private Admin admin;
    private KafkaProducer<byte[], byte[]> producer;

    interface Server extends Closeable {
        void start() throws IOException;

        void stop();
    }

    interface Release {
        Server install(Path folder, String address, String settings) throws IOException;
    }

    /** How long the only segment of a topic's first partition was at some time. */
    record LogEnd(Path segment, long bytes) {}

    Broker() throws IOException {
        this(KraftServer::new);
    }

    Broker(Release release) throws IOException {
        server = release.install(folder, address, SETTINGS + "log.dirs=" + folder.resolve("data") + "\n");
        start();
    }

    /** The one that all tests of a run share. */
    public static Broker sharedIn(ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(Broker.class, type -> create(), Broker.class);
    }

    public String address() {
        return address;
    }

    Admin admin() {
        return admin;
    }

    Topic topic(String name) {
        return new Topic(this, name);
    }

    KafkaProducer<byte[], byte[]> producer() {
        return producer;
    }

    KafkaProducer<byte[], byte[]> newProducer(Map<String, Object> own) {
        Map<String, Object> properties = new HashMap<>(own);
        properties.put("bootstrap.servers", address);
        return new KafkaProducer<>(properties, new ByteArraySerializer(), new ByteArraySerializer());
    }

    /** The old one remembers the leader epochs and sequence numbers of topics that are gone. */
    void renewProducer() {
        producer.close(Duration.ZERO);
        producer = newProducer(BATCHING);
    }

    LogEnd logEndOf(String topic) throws IOException {
        Path segment = folder.resolve("data").resolve(topic + "-0").resolve("0".repeat(20) + ".log");
        return new LogEnd(segment, Files.size(segment));
    }

    /** Comes back without what was written after these ends, as from a power failure. */
    void restartAt(LogEnd... ends) throws IOException {
        closeClients();
        server.stop();
        for (LogEnd end : ends) {
            try (FileChannel segment = FileChannel.open(end.segment(), WRITE)) {
                segment.truncate(end.bytes());
            }
            // Without its indexes and its producers' snapshots, the broker recovers the segment.
            for (Path file : DurableFiles.list(end.segment().getParent())) {
                if (DurableFiles.nameOf(file).matches(".*(index|snapshot)")) {
                    Files.delete(file);
                }
            }
        }
        start();
    }

    @Override
    public void close() throws IOException {
        closeClients();
        server.close();
        port.close();
        DurableFiles.deleteTree(folder);
    }

    private void start() throws IOException {
        server.start();
        admin = Admin.create(Map.of("bootstrap.servers", address));
        producer = newProducer(BATCHING);
    }

    private void closeClients() {
        producer.close(Duration.ZERO);
        admin.close(Duration.ZERO);
    }

    private static Broker create() {
        try {
            return new Broker();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
