package io.shardgate.e2e.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.Broker.LogEnd;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The broker loses the end of a log from offset 50 on, and other records take those offsets. */
class TruncationIT {
    private static Broker broker;

    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster, context -> broker);

    private Topic topic;
    private LogEnd atFifty;

    @BeforeAll
    static void startBroker() throws IOException {
        broker = new Broker();
    }

    @AfterAll
    static void stopBroker() throws IOException {
        broker.close();
    }

    @BeforeEach
    void sendFifty() throws IOException {
        IdTable.create(cluster.gateway());
        topic = kafka.topic().create(1);
        topic.sendIds(0, 50);
        atFifty = broker.logEndOf(topic.name());
    }

    @Test
    void whileNoGatewayReadsAndThenARewindStoresNothingTwice() throws IOException {
        topic.sendIds(50, 100);
        Reader first = kafka.read(Map.of());
        topic.awaitCommitted(100);
        first.stop();
        broker.restartAt(atFifty);
        topic.sendIds(100, 200);

        Reader second = kafka.read(Map.of());

        topic.awaitCommitted(150);
        IdTable.assertStoredOnce(cluster, 200);
        assertThat(topic.commit().leaderEpoch()).isPresent();
        assertThat(second.health()).contains("DEGRADED", "truncated the partition at offset 50,");

        second.stop();
        topic.resetTo(10);
        topic.sendIds(200, 210);
        kafka.read(Map.of()).awaitStatus("current_offset, rows", "160\t10");
        IdTable.assertStoredOnce(cluster, 210);
    }

    @Test
    void whileAGatewayReadsAndTheLogStaysShorter() throws IOException {
        topic.sendIds(50, 100);
        Reader reader = kafka.read(Map.of());
        topic.awaitCommitted(100);

        broker.restartAt(atFifty);
        topic.sendIds(100, 120);

        reader.awaitStatus("current_offset, rows", "70\t120");
        IdTable.assertStoredOnce(cluster, 120);
    }

    @Test
    void andZooKeeperLosesTheForkBeforeARewind() throws IOException {
        topic.sendIds(50, 100);
        Reader first = kafka.read(Map.of());
        topic.awaitCommitted(100);
        broker.restartAt(atFifty);
        topic.sendIds(100, 200);
        topic.awaitCommitted(150);
        first.stop();
        ZnodeStore znodes = cluster.local().gateway().bean(ZnodeStore.class);
        znodes.children("/kafka", null).forEach(fork -> znodes.commit(znodes.delete("/kafka/" + fork)));

        Reader second = kafka.read(Map.of());
        await().until(() -> !znodes.children("/kafka", null).isEmpty());
        second.stop();
        topic.resetTo(10);
        topic.sendIds(200, 210);
        Reader third = kafka.read(Map.of());
        topic.awaitCommitted(160);

        IdTable.assertStoredOnce(cluster, 210);
        assertThat(third.health()).contains("Offsets 10 to 149 are not read again");
    }

    @Test
    void withinARangeThatOnlySomeShardsHave() throws IOException {
        topic.sendIds(50, 100);
        cluster.stopShard(2);
        Reader first = kafka.read(Map.of());
        first.awaitPause("Shard 2");
        first.stop();
        cluster.startShard(2);
        broker.restartAt(atFifty);
        topic.sendIds(100, 200);

        kafka.read(Map.of());

        topic.awaitCommitted(150);
        // Shard 2 never got its share of the records that Kafka lost.
        assertThat(cluster.gateway().run("SELECT count(), uniqExact(id), countIf(id BETWEEN 50 AND 99) FROM events"))
                .isEqualTo("184\t184\t34");
    }

    @Test
    void togetherWithTheGroupsLastCommits() throws IOException {
        Reader first = kafka.read(Map.of());
        topic.awaitCommitted(50);
        first.stop();
        await().until(() -> topic.members().isEmpty());
        LogEnd commitsAtFifty = broker.logEndOf("__consumer_offsets");
        topic.sendIds(50, 100);
        Reader second = kafka.read(Map.of());
        topic.awaitCommitted(100);
        second.stop();
        broker.restartAt(atFifty, commitsAtFifty);
        topic.sendIds(100, 200);
        assertThat(topic.committed()).isEqualTo(50);

        kafka.read(Map.of());

        topic.awaitCommitted(150);
        IdTable.assertStoredOnce(cluster, 200);
    }
}
