package io.shardgate.gateway.kafka.client;

import io.shardgate.error.ErrorCode;
import io.shardgate.error.ShardgateException;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.kafka.source.KafkaSource;
import io.shardgate.rowhash.Hash128;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.network.Selectable;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;

/** Creates Kafka's consumers and admin client from {@code spring.kafka.*}, and explains their failures. */
public final class KafkaClients {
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

    /** Creates a consumer that fetches as little as the brokers allow, to look at one record. */
    Consumer<byte[], byte[]> newConsumerWithoutGroup() {
        Map<String, Object> own = new HashMap<>(properties);
        own.keySet().removeIf(name -> name.startsWith("group.") || name.equals(ConsumerConfig.CLIENT_ID_CONFIG));
        own.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 1);
        own.put(ConsumerConfig.MAX_PARTITION_FETCH_BYTES_CONFIG, 1);
        own.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10);
        return new KafkaConsumer<>(own, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    }

    /** Creates an admin client with the consumers' brokers and login. */
    Admin newAdmin() {
        Map<String, Object> own = new HashMap<>(properties);
        own.remove(AdminClientConfig.CLIENT_ID_CONFIG);
        own.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        own.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) REQUEST_TIMEOUT.toMillis());
        return Admin.create(own);
    }
}
