package io.shardgate.gateway.kafka;

import static java.util.Objects.requireNonNull;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.work.Deadline;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Makes consumers from {@code spring.kafka.*}, and asks the brokers what a consumer cannot. */
public final class Brokers implements AutoCloseable {
    static final Duration PATIENCE = Duration.ofSeconds(10);

    /** The system sizes the socket's buffer: Kafka's own 64 KiB would be all that a round trip can bring. */
    private static final Map<String, Object> DEFAULTS = Map.of(
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
            10_000,
            ConsumerConfig.FETCH_MAX_BYTES_CONFIG,
            8 << 20,
            ConsumerConfig.RECEIVE_BUFFER_CONFIG,
            Selectable.USE_DEFAULT_BUFFER_SIZE);

    /** The guarantee rests on these. Without a reset policy, offsets that are gone cannot be passed over unseen. */
    private static final Map<String, Object> FIXED = Map.of(
            ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG,
            false,
            ConsumerConfig.ISOLATION_LEVEL_CONFIG,
            "read_committed",
            ConsumerConfig.AUTO_OFFSET_RESET_CONFIG,
            "none",
            ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG,
            false);

    private final Map<String, Object> properties = new HashMap<>(DEFAULTS);
    private @Nullable Admin admin;
    private boolean isClosed;

    public Brokers(ConsumerFactory<?, ?> configured) {
        properties.putAll(configured.getConfigurationProperties());
        properties.putAll(FIXED);
    }

    Consumer<byte[], byte[]> newConsumer(String group) {
        return new DefaultKafkaConsumerFactory<>(properties, ByteArrayDeserializer::new, ByteArrayDeserializer::new)
                .createConsumer(group, null);
    }

    /** Tells a topic from an earlier one of the same name. */
    Uuid idOf(String topic) {
        return ask(
                        client -> client.describeTopics(List.of(topic))
                                .topicNameValues()
                                .get(topic),
                        topic)
                .topicId();
    }

    Optional<OffsetAndMetadata> committed(String group, TopicPartition partition) {
        return Optional.ofNullable(
                ask(client -> client.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(), partition.topic())
                        .get(partition));
    }

    long offsetOf(TopicPartition partition, OffsetSpec which) {
        return ask(client -> client.listOffsets(Map.of(partition, which)).partitionResult(partition), partition.topic())
                .offset();
    }

    /** How far some partitions of a topic can be read. */
    Map<TopicPartition, Long> readableEnds(String topic, Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions.forEach(partition -> latest.put(partition, OffsetSpec.latest()));
        ListOffsetsOptions committedOnly = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        Map<TopicPartition, Long> ends = new HashMap<>();
        ask(client -> client.listOffsets(latest, committedOnly).all(), topic)
                .forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** A client's failure in the user's terms. */
    ShardgateException explain(Throwable failure) {
        if (!(failure instanceof KafkaException)) {
            return ShardgateException.of(failure);
        }
        Throwable cause = NestedExceptionUtils.getMostSpecificCause(failure);
        String brokers = "Kafka at " + properties.get(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG);
        return ErrorCode.NETWORK_ERROR.exception(
                brokers + (cause instanceof TimeoutException ? " does not answer" : ": " + cause.getMessage()),
                failure);
    }

    @Override
    public synchronized void close() {
        isClosed = true;
        if (admin != null) {
            admin.close(Duration.ZERO);
        }
    }

    private <T> T ask(Function<Admin, @Nullable KafkaFuture<T>> question, String topic) {
        try {
            return requireNonNull(question.apply(admin())).get();
        } catch (ExecutionException failure) {
            throw failure.getCause() instanceof UnknownTopicOrPartitionException
                    ? ErrorCode.BAD_ARGUMENTS.exception("Kafka has no topic " + topic)
                    : explain(new KafkaException(failure.getCause()));
        } catch (KafkaException failure) {
            throw explain(failure);
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
    }

    /** Made on first use, and again after a failure: a broker's name may not resolve yet. It has the consumer's login. */
    private synchronized Admin admin() {
        if (isClosed) {
            throw ErrorCode.NETWORK_ERROR.exception("The gateway is shutting down");
        }
        if (admin == null) {
            Map<String, Object> own = new HashMap<>(properties);
            own.remove(AdminClientConfig.CLIENT_ID_CONFIG);
            own.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
            own.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
            admin = Admin.create(own);
        }
        return admin;
    }
}
