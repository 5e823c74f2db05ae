package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.AppProcess;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A source in a gateway's own process, with 512 MiB of heap. */
class KafkaGatewayIT {
    /** No test waits this long, so none passes because a session has ended. */
    private static final Map<String, ?> LONG_SESSION =
            Map.of("spring.kafka.consumer.properties.session.timeout.ms", 1_800_000);

    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    @TempDir
    private Path folder;

    private AppProcess process;

    @AfterEach
    void kill() {
        process.close();
    }

    @Test
    void readsATopicThatInflatesAThousandfoldAmongInsertsThatFillTheirBudget() throws IOException {
        IdTable.create(cluster.gateway());
        cluster.gateway().run("CREATE TABLE sink (text String) ENGINE = Null");
        Topic topic = kafka.topic().create(1);
        String padding = " ".repeat(100_000);
        Map<String, Object> zstd = Map.of("compression.type", "zstd", "batch.size", 512 << 10, "linger.ms", 100);
        try (KafkaProducer<byte[], byte[]> producer = topic.broker().newProducer(zstd)) {
            for (int id = 0; id < 7000; id++) {
                // Half have their bulk in a header.
                ProducerRecord<byte[], byte[]> record =
                        topic.record(0, "{\"id\":" + id + "}" + (id < 3500 ? padding : ""));
                record.headers().add("padding", id < 3500 ? null : padding.getBytes(UTF_8));
                var unused = producer.send(record);
            }
        }

        Producer gateway = launch(Map.of());
        String insert = "INSERT INTO sink FORMAT TSV\n" + ("x".repeat(1000) + "\n").repeat(40_000);
        List<CompletableFuture<Integer>> statuses = IntStream.range(0, 4)
                .mapToObj(each -> CompletableFuture.supplyAsync(
                        () -> gateway.send(insert).statusCode(), task -> new Thread(task).start()))
                .toList();

        awaitStored(topic, 7000);
        assertThat(statuses.stream().map(CompletableFuture::join))
                .isSubsetOf(200, 503)
                .contains(200);
    }

    @Test
    void readsLargeCompressedRecordsFromMorePartitionsThanTheHeapHasRoomFor() throws IOException {
        IdTable.create(cluster.gateway());
        Topic topic = kafka.topic().create(40);
        String padding = " ".repeat(12_000_000);
        Map<String, Object> zstd = Map.of("compression.type", "zstd", "max.request.size", 16 << 20);
        try (KafkaProducer<byte[], byte[]> producer = topic.broker().newProducer(zstd)) {
            for (int id = 0; id < 80; id++) {
                var unused = producer.send(topic.record(id % 40, "{\"id\":" + id + "}" + padding));
            }
        }

        launch(Map.of());

        awaitStored(topic, 80);
    }

    @Test
    void aKilledGatewayTakesItsOwnPlaceAndAnotherSaysWhatItWaitsFor() throws IOException {
        IdTable.create(cluster.gateway());
        Topic topic = kafka.topic().create(1);
        topic.sendIds(0, 30);
        launch(LONG_SESSION);
        topic.awaitCommitted(30);

        process.close();
        // Coming back causes no rebalance, so nothing hands out the new partition by itself.
        topic.growTo(2);
        topic.send(IntStream.range(30, 60).mapToObj(id -> topic.record(id % 2, "{\"id\":" + id + "}")));
        launch(LONG_SESSION);
        topic.awaitCommitted(60);
        IdTable.assertStoredOnce(cluster, 60);

        process.close();
        kafka.read(Map.of()).awaitPause("has not let this gateway in", "session.timeout.ms");
    }

    private void awaitStored(Topic topic, int records) throws IOException {
        await().atMost(Duration.ofMinutes(5))
                .until(() -> process.log().contains("OutOfMemoryError") || topic.committed() == records);
        assertThat(process.log()).doesNotContain("OutOfMemoryError", "ERROR");
        IdTable.assertStoredOnce(cluster, records);
    }

    private Producer launch(Map<String, ?> own) throws IOException {
        process = new AppProcess(
                folder,
                cluster.local().zooKeeper().address(),
                "512m",
                kafka.topic().into(cluster.database() + ".events", own));
        URI url = process.awaitReady();
        return new Producer(() -> url, cluster.database(), Map.of());
    }
}
