package io.shardgate.gateway.kafka;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.client.DeadLetterPublisher;
import io.shardgate.gateway.kafka.client.KafkaClients;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.insert.InsertService;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Optional;

/** The services that all Kafka sources share. */
public record IngestionContext(
        KafkaClients clients,
        BrokerMetadata metadata,
        DeadLetterPublisher deadLetters,
        ForkRegistry forks,
        Optional<RestoredPositions> restores,
        ClusterView cluster,
        InsertService inserts,
        RangeDelivery delivery,
        IngestionLog log,
        Scheduler scheduler,
        Clock clock,
        Path scratch) {}
