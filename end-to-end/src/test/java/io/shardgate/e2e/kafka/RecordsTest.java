package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.shardgate.e2e.fixture.EventsTable;
import io.shardgate.e2e.fixture.IdTable;
import io.shardgate.e2e.fixture.Producer;
import io.shardgate.e2e.fixture.TestCluster;
import io.shardgate.e2e.kafka.TestTopic.Reader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What becomes of each kind of record. */
class RecordsTest {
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
    void aDeadLetterThatIsTooLargeIsCompressedAndThenCutDown() {
        IdTable.create(gateway);
        Topic dead = topic.deadLetters().create(1, Map.of("max.message.bytes", "20000"));
        byte[] small = "small".getBytes(UTF_8);
        byte[] compressible = "x".repeat(500_000).getBytes(UTF_8);
        byte[] noise = new byte[50_000];
        new Random(1).nextBytes(noise);
        topic.create(1)
                .send(Stream.of(
                        new ProducerRecord<>(topic.name(), small, compressible),
                        new ProducerRecord<>(topic.name(), small, noise),
                        new ProducerRecord<>(topic.name(), noise, small)));
        topic.sendIds(0, 1);

        kafka.read(Map.of("dead-letter-topic", dead.name())).awaitStatus("rows, dead_letters", "1\t3");

        List<ConsumerRecord<byte[], byte[]>> letters = dead.records();
        assertThat(letters)
                .extracting(
                        letter -> header(letter, "shardgate-offset"),
                        ConsumerRecord::serializedKeySize,
                        ConsumerRecord::serializedValueSize)
                .containsExactly(tuple("0", 5, 500_000), tuple("1", 5, 0), tuple("2", 0, 0));
        assertThat(letters.get(0).headers().lastHeader("shardgate-omitted")).isNull();
        assertThat(header(letters.get(1), "shardgate-omitted")).isEqualTo("value");
        assertThat(header(letters.get(2), "shardgate-omitted")).isEqualTo("value,key,headers");
    }

    @Test
    void oneUnreadableRecordInAThousandIsDeadLetteredWhole() {
        IdTable.create(gateway);
        Topic dead = topic.deadLetters().create(1);
        topic.create(1).sendIds(0, 500);
        byte[] value = "{\"id\": 5000}\n{\"id\": \"five\"}".getBytes(UTF_8);
        ProducerRecord<byte[], byte[]> unreadable = new ProducerRecord<>(topic.name(), "key".getBytes(UTF_8), value);
        unreadable.headers().add("trace", "abc".getBytes(UTF_8));
        topic.send(Stream.of(unreadable));
        topic.sendIds(500, 999);

        Reader reader = kafka.read(Map.of("dead-letter-topic", dead.name()));

        reader.awaitStatus("current_offset, lag, records, rows, dead_letters, is_paused", "1000\t0\t1000\t999\t1\t0");
        IdTable.assertStoredOnce(cluster, 999);
        assertThat(dead.records()).singleElement().satisfies(letter -> {
            assertThat(letter.value()).isEqualTo(value);
            assertThat(letter.key()).asString(UTF_8).isEqualTo("key");
            assertThat(header(letter, "trace")).isEqualTo("abc");
            assertThat(header(letter, "shardgate-topic")).isEqualTo(topic.name());
            assertThat(header(letter, "shardgate-partition")).isEqualTo("0");
            assertThat(header(letter, "shardgate-offset")).isEqualTo("500");
            assertThat(header(letter, "shardgate-reason")).contains("Row 2, column id", "five");
        });
        assertThat(reader.metric("rows_total")).isEqualTo(999);
        assertThat(reader.metric("dead_letters_total")).isEqualTo(1);
        assertThat(reader.health()).contains("UP");
    }

    @Test
    void equalRecordsAreAllKeptAndTombstonesAreCounted() {
        EventsTable.create(gateway, "id UInt64, uuid UUID DEFAULT generateUUIDv4()");
        topic.create(1).send("{\"id\": 1}");
        Reader reader = kafka.read(Map.of());
        topic.awaitCommitted(1);

        topic.send("{\"id\": 1}");
        topic.awaitCommitted(2);
        topic.send("{\"id\": 1}", null, "[{\"id\": 1}, {\"id\": 1}]", "", null);

        reader.awaitStatus("records, rows, tombstones, empty_records", "7\t5\t2\t1");
        assertThat(gateway.run("SELECT count(), uniqExact(uuid) FROM events")).isEqualTo("5\t5");
        assertThat(reader.metric("tombstones_total")).isEqualTo(2);
    }

    @Test
    void defaultsUseTheRecordAndAreZeroForOtherRows() {
        EventsTable.create(gateway, """
                id UInt64, topic String DEFAULT _topic, part UInt8 DEFAULT _partition, at UInt64 MATERIALIZED _offset,
                key String DEFAULT _key, second DateTime DEFAULT _timestamp, exact DateTime64(3) DEFAULT _timestamp_ms""");
        topic.create(2)
                .send(Stream.of(
                        topic.record(1, null),
                        new ProducerRecord<>(
                                topic.name(),
                                1,
                                1_700_000_000_123L,
                                "ключ".getBytes(UTF_8),
                                "{\"id\": 1} {\"id\": 2, \"key\": \"own\"}".getBytes(UTF_8))));
        gateway.inForeground().run("INSERT INTO events (id) VALUES (3)");

        kafka.read(Map.of());

        topic.awaitCommitted(2);
        assertThat(gateway.run("SELECT id, topic, part, at, key, second, exact FROM events ORDER BY id")
                        .lines())
                .containsExactly(
                        "1\t" + topic.name() + "\t1\t1\tключ\t2023-11-14 22:13:20\t2023-11-14 22:13:20.123",
                        "2\t" + topic.name() + "\t1\t1\town\t2023-11-14 22:13:20\t2023-11-14 22:13:20.123",
                        "3\t\t0\t0\t\t1970-01-01 00:00:00\t1970-01-01 00:00:00.000");
    }

    @Test
    void aWholeRecordAndABinaryKeyCanBeKept() {
        EventsTable.create(gateway, "raw String, id UInt64 MATERIALIZED _offset, key String MATERIALIZED _key");
        topic.create(1)
                .send(Stream.of(
                        new ProducerRecord<>(topic.name(), new byte[] {-1, 0}, "{\"b\": null}".getBytes(UTF_8))));

        kafka.read(Map.of("format", "JSONAsString"));

        topic.awaitCommitted(1);
        assertThat(gateway.run("SELECT raw, hex(key) FROM events")).isEqualTo("{\"b\": null}\tFF00");
    }

    @Test
    void aRecordThatViolatesAConstraintIsADeadLetter() {
        gateway.run("""
                CREATE TABLE events_local (id UInt64, size UInt64, CONSTRAINT short CHECK size < 3)
                    ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE TABLE events (id UInt64, text String EPHEMERAL, size MATERIALIZED length(text))
                    ENGINE = Distributed(my_cluster, {db}, events_local, id)""");
        Topic dead = topic.deadLetters().create(1);
        topic.create(1).send(Stream.of("a", "long", "bc").map(text -> topic.record(0, "{\"text\": \"" + text + "\"}")));

        kafka.read(Map.of("dead-letter-topic", dead.name()));

        topic.awaitCommitted(3);
        assertThat(gateway.run("SELECT size FROM events ORDER BY size")).isEqualTo("1\n2");
        assertThat(dead.records())
                .extracting(letter -> header(letter, "shardgate-offset"))
                .containsExactly("1");
    }

    @Test
    void aFailingDefaultCostsOnlyItsRecordAndManyPartitionsCostNone() {
        gateway.run("""
                CREATE TABLE events_local (id UInt64, text String, number UInt8 MATERIALIZED toUInt8(text))
                    ENGINE = ReplicatedMergeTree PARTITION BY id % 7 ORDER BY id;
                CREATE TABLE events AS events_local ENGINE = Distributed(my_cluster, {db}, events_local, id)""");
        Topic dead = topic.deadLetters().create(1);
        topic.create(1).send(IntStream.range(0, 20).mapToObj(id -> topic.record(0, id + (id % 9 == 4 ? ";x" : ";7"))));

        kafka.read(Map.of(
                "format",
                "CSV",
                "settings.format_csv_delimiter",
                ";",
                "settings.max_partitions_per_insert_block",
                5,
                "dead-letter-topic",
                dead.name()));

        topic.awaitCommitted(20);
        assertThat(gateway.run("SELECT count(), uniqExact(id), sum(number) FROM events"))
                .isEqualTo("18\t18\t126");
        assertThat(dead.records())
                .extracting(letter -> header(letter, "shardgate-offset"))
                .containsExactly("4", "13");
    }

    @Test
    void onlyCommittedRecordsAreRead() {
        IdTable.create(gateway);
        topic.create(1);
        Reader reader = kafka.read(Map.of());
        try (KafkaProducer<byte[], byte[]> producer =
                topic.broker().newProducer(Map.of("transactional.id", topic.name()))) {
            producer.initTransactions();
            for (int id : List.of(0, 77, 1, 88)) {
                producer.beginTransaction();
                assertThat(producer.send(topic.record(0, "{\"id\": " + id + "}")))
                        .succeedsWithin(Duration.ofMinutes(1));
                if (id < 2) {
                    producer.commitTransaction();
                } else {
                    producer.abortTransaction();
                }
            }
        }

        reader.awaitStatus("current_offset, lag, records", "8\t0\t2");
        IdTable.assertStoredOnce(cluster, 2);
    }

    @Test
    void aTableThatDoesNotReplicateGetsTheRowsOnEachReplica() {
        IdTable.create(gateway, "MergeTree ORDER BY id");
        topic.create(2).sendIds(0, 100);

        kafka.read(Map.of());

        topic.awaitCommitted(100);
        IdTable.assertStoredOnce(cluster, 100);
    }

    @Test
    void aLocalTableIsSpreadOverTheShardsAndFeedsItsViews() {
        gateway.run("""
                CREATE TABLE events (id UInt64) ENGINE = ReplicatedMergeTree ORDER BY id;
                CREATE MATERIALIZED VIEW totals ENGINE = ReplicatedMergeTree ORDER BY n AS SELECT count() AS n FROM events""");
        topic.create(1).sendIds(0, 300);

        kafka.read(Map.of());

        topic.awaitCommitted(300);
        assertThat(gateway.run("SELECT count(), uniqExact(id), uniqExact(_shard_num) FROM events"))
                .isEqualTo("300\t300\t3");
        assertThat(gateway.number("SELECT sum(n) FROM totals")).isEqualTo(300);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            table | '' | sources[0]: table is missing
            format | Values | cannot be in the format Values
            settings.input_format_allow_errors_num | 1 | does not apply to Kafka records
            dead-leter-topic | dead | were left unbound
            """)
    void aSourceThatCannotWorkStopsTheStart(String property, String value, String reason) {
        assertThatThrownBy(() -> kafka.read(Map.of(property, value))).hasStackTraceContaining(reason);
    }

    private static String header(ConsumerRecord<byte[], byte[]> record, String name) {
        return new String(record.headers().lastHeader(name).value(), UTF_8);
    }
}
