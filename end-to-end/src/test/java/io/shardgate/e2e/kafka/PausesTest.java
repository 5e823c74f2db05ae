package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What stops a partition is named, and the partition goes on by itself once that is mended. */
@Tag("slow")
class PausesTest {
    @RegisterExtension
    @Order(1)
    final TestCluster cluster = new TestCluster();

    @RegisterExtension
    @Order(2)
    final TestTopic kafka = new TestTopic(cluster);

    private Topic topic;
    private Producer gateway;

    @BeforeEach
    void findTopic() {
        topic = kafka.topic();
        gateway = cluster.gateway();
    }

    @Test
    void offsetsWaitForTheTopicAndThenForTheTable() {
        Reader reader = kafka.read(Map.of());
        reader.awaitPause("Kafka has no topic " + topic.name());

        topic.create(2).sendIds(0, 70);

        reader.awaitStatus("partition_id, current_offset, lag", "0\t0\t35\n1\t0\t35");
        reader.awaitPause("events does not exist");
        assertThat(reader.health()).contains("DEGRADED", "Partition 1 of " + topic.name(), "does not exist");
        assertThat(reader.metric("lag")).isEqualTo(70);
        assertThat(reader.metric("paused")).isEqualTo(2);
        assertThat(topic.committed()).isZero();
        List<String> members = topic.members();

        IdTable.create(gateway);

        reader.awaitStatus("is_paused, lag", "0\t0\n0\t0");
        IdTable.assertStoredOnce(cluster, 70);
        assertThat(reader.health()).contains("UP");
        assertThat(topic.members()).hasSize(1).isEqualTo(members);
    }

    @Test
    void aShardThatIsDownCostsNeitherRowsNorASecondDeadLetter() {
        IdTable.create(gateway);
        Topic dead = topic.deadLetters().create(1);
        topic.create(1).send("not JSON");
        topic.sendIds(0, 90);
        cluster.stopShard(2);

        Reader reader = kafka.read(Map.of("dead-letter-topic", dead.name()));

        reader.awaitPause("Shard 2");
        topic.sendIds(90, 150);
        cluster.startShard(2);
        topic.awaitCommitted(151);
        IdTable.assertStoredOnce(cluster, 150);
        assertThat(dead.records()).hasSize(1);
        reader.awaitStatus("is_paused, rows, rewound_rows", "0\t150\t0");
        await().untilAsserted(() -> assertThat(gateway.run(
                        "SELECT sum(written_rows), countIf(exception_code != 0 AND endsWith(query_id, '-0@0'))"
                                + " FROM system.query_log WHERE user = '(kafka)' AND current_database = '{db}'"))
                .isEqualTo("150\t1"));
    }

    @Test
    void nothingPassesAnUnreadableRecordUntilItIsDeadLettered() {
        IdTable.create(gateway);
        topic.create(1).send("{\"id\": 0}", "{\"id\": -1}", "{\"id\": 1}");

        Reader without = kafka.read(Map.of());
        without.awaitPause("offset 1 is unreadable", "dead-letter-topic");
        without.stop();
        Reader with = kafka.read(Map.of(
                "dead-letter-topic", topic.deadLetters().name(), "spring.kafka.producer.properties.max.block.ms", 300));
        with.awaitPause("offset 1 is unreadable", topic.deadLetters().name() + " did not take it");
        IdTable.assertStoredOnce(cluster, 1);

        topic.broker()
                .admin()
                .createTopics(List.of(new NewTopic(topic.deadLetters().name(), 1, (short) 1)));

        topic.awaitCommitted(3);
        IdTable.assertStoredOnce(cluster, 2);
        assertThat(topic.deadLetters().records())
                .isNotEmpty()
                .allMatch(letter -> Arrays.equals(letter.value(), "{\"id\": -1}".getBytes(UTF_8)));
    }

    @Test
    void aShardsRefusalMovesNoMarkAndTheRangeKeepsItsColumnsAndItsKey() {
        IdTable.create(gateway);
        gateway.run("CREATE MATERIALIZED VIEW picky ENGINE = ReplicatedMergeTree ORDER BY n"
                + " AS SELECT intDiv(1, id - 4) AS n FROM events_local");
        topic.create(1).send(IntStream.range(0, 9).mapToObj(id -> topic.record(0, String.valueOf(id))));
        Reader reader = kafka.read(Map.of("format", "TSV"));
        reader.awaitPause("Shard 2", "picky");
        assertThat(gateway.count("events")).isEqualTo(6);

        gateway.run(
                "DROP TABLE events; CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id + 1)");
        reader.awaitPause("by the sharding key 'id'");
        gateway.run("""
                DROP TABLE events;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id);
                ALTER TABLE events_local ADD COLUMN note String;
                ALTER TABLE events ADD COLUMN note String;
                DROP TABLE picky""");

        topic.awaitCommitted(9);
        IdTable.assertStoredOnce(cluster, 9);
    }

    @Test
    void aFaultOfTheTableIsNotBlamedOnTheRecords() {
        gateway.run("""
                CREATE TABLE events_local (id UInt64, at UInt64 DEFAULT _offset) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events (id UInt64) ENGINE = Distributed(my_cluster, {db}, events_local, toUInt32(now()))""");
        topic.create(1).sendIds(0, 10);
        Reader reader = kafka.read(
                Map.of("dead-letter-topic", topic.deadLetters().create(1).name()));
        reader.awaitPause("events_local.at uses the Kafka record");

        gateway.run("ALTER TABLE events ADD COLUMN at UInt64 DEFAULT _offset");
        reader.awaitPause("would depend on now()");
        gateway.run(
                "DROP TABLE events; CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)");

        topic.awaitCommitted(10);
        assertThat(gateway.count("events WHERE at = id")).isEqualTo(10);
        assertThat(topic.deadLetters().records()).isEmpty();
    }
}
