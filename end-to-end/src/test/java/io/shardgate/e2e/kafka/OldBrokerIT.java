package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import io.shardgate.local.ClusterMember;
import io.shardgate.local.LocalCluster;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Kafka 2.7 gives every topic the ID zero. */
class OldBrokerIT {
    private static final UUID OLD_GATEWAY = new UUID(0, 1);
    private static final String OLD_SIGN =
            "{\"format\":1,\"content\":{\"member\":\"gateway " + OLD_GATEWAY + "\",\"schemaVersion\":1000}}";

    private static Broker broker;

    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster, context -> broker);

    @BeforeAll
    static void startBroker() throws IOException {
        broker = new Broker(OldServer::new);
    }

    @AfterAll
    static void stopBroker() throws IOException {
        broker.close();
    }

    @Test
    void twoTopicsKeepTheirOwnMarks() {
        IdTable.create(cluster.gateway());
        Topic one = kafka.topic().create(1);
        Topic other = broker.topic(one.name() + ".other").create(1);
        one.sendIds(0, 160);
        kafka.read(Map.of("topics", one.name() + "," + other.name()));
        one.awaitCommitted(160);

        other.sendIds(160, 310);

        one.awaitCommitted(310);
        IdTable.assertStoredOnce(cluster, 310);
    }

    @Test
    void aTopicThatIsCreatedAnewIsToldFromOffsetsThatWereResetOrDeleted() {
        IdTable.create(cluster.gateway());
        Topic topic = kafka.topic().create(1);
        // The new topic's leader epoch will then be lower than one that the consumer has seen.
        topic.raiseLeaderEpoch();
        Reader first = kafka.read(Map.of());
        first.awaitStatus("current_offset", "0");
        topic.sendIds(0, 30);
        topic.awaitCommitted(30);
        assertThat(topic.commit().leaderEpoch().orElseThrow()).isPositive();

        topic.createAnew();
        topic.sendIds(30, 100);
        first.awaitStatus("current_offset, rows", "70\t100");

        first.stop();
        topic.resetTo(10);
        Reader rewound = kafka.read(Map.of());
        rewound.awaitStatus("current_offset, rows, rewound_rows", "70\t0\t60");

        rewound.stop();
        topic.deleteGroup();
        Reader forgotten = kafka.read(Map.of());
        forgotten.awaitStatus("current_offset, rows, rewound_rows", "70\t0\t70");

        forgotten.stop();
        topic.createAnew();
        topic.sendIds(100, 120);
        kafka.read(Map.of()).awaitStatus("current_offset, rows", "20\t20");
        IdTable.assertStoredOnce(cluster, 120);
    }

    @Test
    void format1KeepsTheReleasedSourceAndHoldsBackTopicsThatWouldShareIt(@TempDir Path root) throws IOException {
        Topic alone = broker.topic("alone").create(1);
        Topic one = broker.topic("one").create(1);
        Topic other = broker.topic("other").create(1);
        alone.sendIds(0, 30);
        one.sendIds(30, 60);
        other.sendIds(60, 90);
        try (LocalCluster own = new LocalCluster(root, new LocalCluster.Shape(1, 1), 0, Map.of())) {
            own.zooKeeper().start();
            ClusterMember member = own.gateway()
                    .with("shardgate.kafka.sources[1].topics", "one,other")
                    .with("shardgate.kafka.sources[1].table", "events")
                    .with("shardgate.kafka.sources[1].group", "one");
            alone.into("events", Map.of()).forEach(member::with);
            Producer gateway = Producer.of(member, "default");
            try (CuratorZnodeStore old =
                    new CuratorZnodeStore(own.zooKeeper().address(), Duration.ofSeconds(30), "", "my_cluster")) {
                await().until(old::isConnected);
                old.ensurePath("/live");
                old.commit(old.createEphemeral("/live/" + OLD_GATEWAY, OLD_SIGN.getBytes(UTF_8)));
                own.node(1, 1).start();
                member.start();
                IdTable.create(gateway);

                alone.awaitCommitted(30);
                await().until(() -> gateway.with("skip_unavailable_shards", 1)
                                .count("system.kafka_consumers WHERE pause_reason LIKE '%format 2%'")
                        == 2);
                assertThat(alone.commit().metadata()).contains("\"source\":\"" + alone.releasedSourceWithoutId());
                assertThat(gateway.count("events")).isEqualTo(30);
            }

            await().until(() -> gateway.get("/actuator/health").toString().contains(OLD_GATEWAY + ", which is down"));
            gateway.call("DELETE", "/api/v1/cluster/gateways/" + OLD_GATEWAY);
            await().until(() -> !alone.commit().metadata().contains("\"source\":\"" + alone.releasedSourceWithoutId()));
            alone.sendIds(90, 100);
            alone.awaitCommitted(40);
            one.awaitCommitted(60);

            member.close();
            alone.resetTo(0);
            member.start();
            alone.awaitCommitted(40);
            assertThat(gateway.run("SELECT count(), uniqExact(id) FROM events")).isEqualTo("100\t100");
        }
    }
}
