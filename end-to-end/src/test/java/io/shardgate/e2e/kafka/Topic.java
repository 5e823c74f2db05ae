package io.shardgate.e2e.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.shardgate.rowhash.Hash128;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A topic, as its producers and its operator see it. Its consumer group has the same name. */
record Topic(Broker broker, String name) {
    private static final String SOURCE = "shardgate.kafka.sources[0].";

    Topic create(int partitions) {
        return create(partitions, Map.of());
    }

    Topic create(int partitions, Map<String, String> configs) {
        join(broker.admin()
                .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(configs)))
                .all());
        // A first write to a partition that has no leader yet can leave an idempotent producer stuck.
        await().ignoreExceptions().until(() -> IntStream.range(0, partitions).allMatch(each -> endOf(each) == 0));
        return this;
    }

    private void delete() {
        join(broker.admin().deleteTopics(List.of(name)).all());
    }

    /** With one partition. */
    void createAnew() {
        delete();
        await().ignoreExceptions().until(() -> create(1) != null);
        broker.renewProducer();
    }

    /** Kafka 2.7 does so at the end of a reassignment, even of one that moves nothing. */
    void raiseLeaderEpoch() {
        TopicPartition first = new TopicPartition(name, 0);
        join(broker.admin()
                .alterPartitionReassignments(Map.of(first, Optional.of(new NewPartitionReassignment(List.of(1)))))
                .all());
        await().until(() -> latestOf(0).leaderEpoch().orElseThrow() > 0);
    }

    void growTo(int partitions) {
        join(broker.admin()
                .createPartitions(Map.of(name, NewPartitions.increaseTo(partitions)))
                .all());
        await().ignoreExceptions().until(() -> endOf(partitions - 1) == 0);
    }

    Topic deadLetters() {
        return broker.topic(name + ".dead");
    }

    /** A gateway's properties for reading it, with some of the source's own. */
    Map<String, Object> into(String table, Map<String, ?> own) {
        Map<String, Object> properties = new HashMap<>();
        properties.put("spring.kafka.bootstrap-servers", broker.address());
        properties.put("spring.kafka.consumer.heartbeat-interval", "200ms");
        properties.put("spring.kafka.consumer.fetch-max-wait", "100ms");
        properties.put(SOURCE + "topics", name);
        properties.put(SOURCE + "table", table);
        properties.put(SOURCE + "group", name);
        own.forEach((key, value) ->
                properties.put(key.contains("spring.") || key.startsWith("shardgate.") ? key : SOURCE + key, value));
        return properties;
    }

    ProducerRecord<byte[], byte[]> record(int partition, String value) {
        return new ProducerRecord<>(name, partition, null, value == null ? null : value.getBytes(UTF_8));
    }

    /** To the first partition. */
    void send(String... values) {
        send(Arrays.stream(values).map(value -> record(0, value)));
    }

    /** A record for each ID in {@code [from, to)}. IDs that follow each other share a partition, seven at a time. */
    void sendIds(long from, long to) {
        int partitions = broker.producer().partitionsFor(name).size();
        send(LongStream.range(from, to).mapToObj(id -> record((int) (id / 7 % partitions), "{\"id\":" + id + "}")));
    }

    void send(Stream<ProducerRecord<byte[], byte[]>> records) {
        AtomicReference<Exception> failure = new AtomicReference<>();
        records.forEach(record -> {
            var unused = broker.producer().send(record, (sent, thrown) -> failure.compareAndSet(null, thrown));
        });
        broker.producer().flush();
        assertThat(failure.get()).isNull();
    }

    /** The sum of the group's committed offsets. */
    long committed() {
        return join(broker.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata()).values().stream()
                .mapToLong(OffsetAndMetadata::offset)
                .sum();
    }

    /** That of the first partition. */
    OffsetAndMetadata commit() {
        return join(broker.admin().listConsumerGroupOffsets(name).partitionsToOffsetAndMetadata())
                .get(new TopicPartition(name, 0));
    }

    /** What the first release kept the first partition's mark under, if the topic had no ID. */
    UUID releasedSourceWithoutId() {
        Hash128 hash = Hash128.of("kafka")
                .combine(name)
                .combine(Hash128.ZERO)
                .combine(0)
                .combine(0);
        return new UUID(hash.high(), hash.low());
    }

    void awaitCommitted(long offsets) {
        await().untilAsserted(() -> assertThat(committed()).isEqualTo(offsets));
    }

    /** As {@code kafka-consumer-groups --reset-offsets} does, for the first partition. */
    void resetTo(long offset) {
        resetTo(new OffsetAndMetadata(offset));
    }

    void resetTo(OffsetAndMetadata commit) {
        await().until(() -> members().isEmpty());
        join(broker.admin()
                .alterConsumerGroupOffsets(name, Map.of(new TopicPartition(name, 0), commit))
                .all());
    }

    /** Leaves Kafka as the expiry of the group's offsets does. */
    void deleteGroup() {
        await().until(() -> members().isEmpty());
        join(broker.admin().deleteConsumerGroups(List.of(name)).all());
    }

    /** As retention does, in the first partition. */
    void removeBelow(long offset) {
        join(broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, 0), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    List<String> members() {
        return join(broker.admin().describeConsumerGroups(List.of(name)).all()).get(name).members().stream()
                .map(member -> member.consumerId())
                .toList();
    }

    /** Those of the first partition. */
    List<ConsumerRecord<byte[], byte[]>> records() {
        Map<String, Object> properties = Map.of("bootstrap.servers", broker.address(), "fetch.max.wait.ms", 10);
        try (KafkaConsumer<byte[], byte[]> consumer =
                new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            TopicPartition first = new TopicPartition(name, 0);
            consumer.assign(List.of(first));
            consumer.seek(first, 0);
            List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
            for (long end = endOf(0); consumer.position(first) < end; ) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records;
        }
    }

    private long endOf(int partition) {
        return latestOf(partition).offset();
    }

    private ListOffsetsResultInfo latestOf(int partition) {
        TopicPartition which = new TopicPartition(name, partition);
        return join(
                broker.admin().listOffsets(Map.of(which, OffsetSpec.latest())).partitionResult(which));
    }

    private static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }
}
