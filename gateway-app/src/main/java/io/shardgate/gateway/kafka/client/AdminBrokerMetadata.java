package io.shardgate.gateway.kafka.client;

import static java.util.Objects.requireNonNull;

import io.shardgate.concurrent.Deadline;
import io.shardgate.error.ErrorCode;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Asks the brokers through Kafka's admin client, and fetches single records with a consumer of their own. */
public final class AdminBrokerMetadata implements BrokerMetadata, AutoCloseable {
    private final KafkaClients clients;
    private @Nullable Admin admin;
    private boolean isClosed;

    public AdminBrokerMetadata(KafkaClients clients) {
        this.clients = clients;
    }

    @Override
    public TopicDescription describe(String topic) {
        return ask(
                client ->
                        client.describeTopics(List.of(topic)).topicNameValues().get(topic),
                topic);
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> commitsOf(String group) {
        Map<TopicPartition, OffsetAndMetadata> commits = new HashMap<>(ask(
                client -> client.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(),
                "that the group " + group + " reads"));
        commits.values().removeIf(Objects::isNull);
        return commits;
    }

    @Override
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

    @Override
    public ListOffsetsResultInfo offsetOf(TopicPartition partition, OffsetSpec which) {
        return ask(
                client -> client.listOffsets(Map.of(partition, which)).partitionResult(partition), partition.topic());
    }

    @Override
    public Map<TopicPartition, ListOffsetsResultInfo> readableEnds(
            String topic, Collection<TopicPartition> partitions) {
        Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
        partitions.forEach(partition -> latest.put(partition, OffsetSpec.latest()));
        ListOffsetsOptions committedOnly = new ListOffsetsOptions(IsolationLevel.READ_COMMITTED);
        return ask(client -> client.listOffsets(latest, committedOnly).all(), topic);
    }

    @Override
    public Optional<FetchedRecord> recordAt(TopicPartition partition, long offset) {
        try (Consumer<byte[], byte[]> consumer = clients.newConsumerWithoutGroup()) {
            consumer.assign(List.of(partition));
            consumer.seek(partition, offset);
            Deadline deadline = Deadline.after(KafkaClients.REQUEST_TIMEOUT);
            while (consumer.position(partition, KafkaClients.REQUEST_TIMEOUT) <= offset) {
                for (ConsumerRecord<byte[], byte[]> each : consumer.poll(Duration.ofMillis(100))) {
                    if (each.offset() == offset) {
                        return Optional.of(new FetchedRecord(partition, each));
                    }
                }
                if (deadline.hasPassed()) {
                    throw new TimeoutException("No record at offset " + offset);
                }
            }
            return Optional.empty();
        } catch (OffsetOutOfRangeException removed) {
            return Optional.empty();
        } catch (KafkaException failure) {
            throw clients.explain(failure);
        }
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
                    : clients.explain(new KafkaException(failure.getCause()));
        } catch (KafkaException failure) {
            throw clients.explain(failure);
        } catch (InterruptedException interrupt) {
            throw Deadline.interrupted(interrupt);
        }
    }

    /** Creates the client on first use, and tries again after a failure, because a broker's name may not resolve yet. */
    private synchronized Admin admin() {
        if (isClosed) {
            throw ErrorCode.NETWORK_ERROR.exception("The gateway is shutting down");
        }
        if (admin == null) {
            admin = clients.newAdmin();
        }
        return admin;
    }
}
