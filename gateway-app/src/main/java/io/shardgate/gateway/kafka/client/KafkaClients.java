package io.shardgate.gateway.kafka.client;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.network.Selectable;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/**
 * Creates consumers from {@code spring.kafka.*}, and asks the brokers through an admin client what a consumer cannot
 * ask.
 */
public final class KafkaClients implements AutoCloseable {
    public static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(10);

    /**
     * The operating system sizes the socket's buffer, because Kafka's default of 64 KiB would limit each round trip.
     */
    private static final Map<String, Object> DEFAULTS = Map.of(
            ConsumerConfig.MAX_POLL_RECORDS_CONFIG,
            10_000,
            ConsumerConfig.RECEIVE_BUFFER_CONFIG,
            Selectable.USE_DEFAULT_BUFFER_SIZE);

    /**
     * Exactly-once delivery needs these, so users cannot override them. Without a reset policy, the consumer reports
     * offsets that are gone and cannot skip them silently.
     */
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
    private final UUID gateway;
    private @Nullable Admin admin;
    private boolean isClosed;

    /** @param gateway the ID of the gateway's data folder, which stays the same across restarts */
    public KafkaClients(ConsumerFactory<?, ?> configured, KafkaMemoryLimits memory, UUID gateway) {
        this.gateway = gateway;
        properties.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, memory.fetchBytes());
        properties.putAll(configured.getConfigurationProperties());
        properties.putAll(FIXED);
    }

    /**
     * Creates a static member of the group, so that a gateway that was killed gets its partitions back at once. The
     * topics are part of the member's ID, because a group may have several sources, and a member that comes back with
     * other topics needs a rebalance.
     */
    public Consumer<byte[], byte[]> newConsumer(KafkaSource source, PollLimitDeserializer limit) {
        Map<String, Object> own = new HashMap<>(properties);
        Hash128 topics = Hash128.of(String.join(",", new TreeSet<>(source.topics())));
        own.putIfAbsent(
                ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, "shardgate-" + gateway + "-" + Long.toHexString(topics.low()));
        return new DefaultKafkaConsumerFactory<>(own, limit, limit).createConsumer(source.group(), null);
    }

    /** Describes a topic. Its ID tells it from an earlier topic of that name, but is always zero before Kafka 2.8. */
    public TopicDescription describe(String topic) {
        return ask(
                client ->
                        client.describeTopics(List.of(topic)).topicNameValues().get(topic),
                topic);
    }

    public Map<TopicPartition, OffsetAndMetadata> commitsOf(String group) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(ask(
                client -> client.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(),
                "that the group " + group + " reads"));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    /** The partitions that the group's members have, or nothing unless it is stable. */
    public Optional<Set<TopicPartition>> assignedIn(String group) {
        return Optional.of(ask(
                        client -> client.describeConsumerGroups(List.of(group))
                                .describedGroups()
                                .get(group),
                        "that the group " + group + " reads"))
                .filter(description -> description.groupState() == GroupState.STABLE)
                .map(description -> description.members().stream()
                        .flatMap(member -> member.assignment().topicPartitions().stream())
                        .collect(Collectors.toSet()));
    }

    public ListOffsetsResultInfo offsetOf(TopicPartition partition, OffsetSpec which) {
        return ask(
                client -> client.listOffsets(Map.of(partition, which)).partitionResult(partition), partition.topic());
    }

    /** Returns the last stable offsets of some partitions of a topic, up to which a consumer can read. */
    public Map<TopicPartition, ListOffsetsResultInfo> readableEnds(
            String topic, Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions.forEach(partition -> latest.put(partition, OffsetSpec.latest()));
        ListOffsetsOptions committedOnly = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        return ask(client -> client.listOffsets(latest, committedOnly).all(), topic);
    }

    /** Turns a Kafka client's exception into an error for the user. */
    public ShardgateException explain(Throwable failure) {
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

    /**
     * Returns the admin client, which has the consumer's login. It is created on first use, and again after a failure
     * to create it, because a broker's name may not resolve yet.
     */
    private synchronized Admin admin() {
        if (isClosed) {
            throw ErrorCode.NETWORK_ERROR.exception("The gateway is shutting down");
        }
        if (admin == null) {
            Map<String, Object> own = new HashMap<>(properties);
            own.remove(AdminClientConfig.CLIENT_ID_CONFIG);
            own.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
            own.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
            admin = Admin.create(own);
        }
        return admin;
    }
}
