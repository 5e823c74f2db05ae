package io.shardgate.e2e.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;

/** What must hold of any deployment, seen from outside. */
abstract class ClusterSuite {
    abstract Deployment cluster();

    @Test
    void aRetriedInsertIsStoredOnceOnBothReplicasOfItsShards() {
        Producer gateway = cluster().gateway();
        IdTable.createDeduplicating(gateway);

        gateway.run(IdTable.insert("events", 0, 100));
        gateway.inForeground().run(IdTable.insert("events", 0, 100));

        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster()::node, 100);
    }

    @Test
    void rowsWaitForAShardThroughARestartOfTheGateway() {
        Producer gateway = cluster().gateway();
        IdTable.create(gateway);

        cluster().withoutShard(2, () -> {
            gateway.run(IdTable.insert("events", 0, 100));
            cluster().restartGateway();
            assertThat(IdTable.queued(gateway, 2, "data_files")).isEqualTo("1");
        });

        IdTable.awaitDrained(gateway);
        IdTable.assertStoredOnce(cluster()::node, 100);
    }

    @Test
    void aGatewayStaysReadyAndQueuesWithoutZooKeeper() throws IOException {
        Producer gateway = cluster().gateway();
        IdTable.create(gateway);

        cluster().withoutZooKeeper(() -> {
            await().until(
                            () -> gateway.get("/actuator/health")
                                    .at("/components/zooKeeper/status")
                                    .asString(),
                            "DEGRADED"::equals);
            gateway.run(IdTable.insert("events", 0, 100));
            assertThat(gateway.call("GET", "/actuator/health/readiness").statusCode())
                    .isEqualTo(200);
        });

        IdTable.awaitDrained(gateway);
        await().ignoreExceptions().untilAsserted(() -> IdTable.assertStoredOnce(cluster()::node, 100));
    }

    @Test
    void aTopicIsStoredOnce() throws Exception {
        Producer gateway = cluster().gateway();
        IdTable.create(gateway);
        String topic = gateway.database();
        Map<String, Object> broker = Map.of("bootstrap.servers", cluster().kafka(), "enable.idempotence", false);
        try (Admin admin = Admin.create(broker);
                KafkaProducer<String, String> producer =
                        new KafkaProducer<>(broker, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(List.of(new NewTopic(topic, 2, (short) 1))).all().get();
            for (int id = 0; id < 100; id++) {
                producer.send(new ProducerRecord<>(topic, id % 2, null, "{\"id\": " + id + "}"))
                        .get();
            }
        }

        try (AutoCloseable ignored = cluster().read(topic)) {
            await().until(() -> gateway.count("events") >= 100);
        }

        IdTable.assertStoredOnce(cluster()::node, 100);
    }
}
