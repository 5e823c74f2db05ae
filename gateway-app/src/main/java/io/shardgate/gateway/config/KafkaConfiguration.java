package io.shardgate.gateway.config;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.ComponentHealth;
import io.shardgate.config.HeapBudgets;
import io.shardgate.gateway.kafka.IngestionContext;
import io.shardgate.gateway.kafka.IngestionLog;
import io.shardgate.gateway.kafka.KafkaIngestion;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.client.AdminBrokerMetadata;
import io.shardgate.gateway.kafka.client.BrokerMetadata;
import io.shardgate.gateway.kafka.client.DeadLetterPublisher;
import io.shardgate.gateway.kafka.client.KafkaClients;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.kafka.source.KafkaMemoryLimits;
import io.shardgate.gateway.peers.Gateways;
import io.shardgate.insert.InsertService;
import io.shardgate.interpreter.SystemTable;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.io.DataFolder;
import io.shardgate.querylog.ProcessList;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** The beans of the Kafka sources. If no source is configured, nothing connects to a broker. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(KafkaSourceProperties.class)
class KafkaConfiguration {
    @Bean
    KafkaMemoryLimits kafkaMemory(HeapBudgets heap, KafkaSourceProperties kafka) {
        return new KafkaMemoryLimits(heap.kafka(), kafka.sources().size());
    }

    @Bean
    KafkaClients kafkaClients(ConsumerFactory<?, ?> consumers, KafkaMemoryLimits memory, DataFolder folder) {
        return new KafkaClients(consumers, memory, folder.id());
    }

    @Bean
    AdminBrokerMetadata brokerMetadata(KafkaClients clients) {
        return new AdminBrokerMetadata(clients);
    }

    @Bean
    DeadLetterPublisher deadLetters(ProducerFactory<?, ?> producers, KafkaMemoryLimits memory) {
        return new DeadLetterPublisher(producers, memory);
    }

    @Bean
    Decisions kafkaDecisions() {
        return new Decisions();
    }

    @Bean
    IngestionContext ingestionContext(
            KafkaClients clients,
            BrokerMetadata metadata,
            DeadLetterPublisher deadLetters,
            ForkRegistry forks,
            Optional<RestoredPositions> restores,
            ClusterView cluster,
            InsertService inserts,
            RangeDelivery delivery,
            ProcessList processes,
            Scheduler scheduler,
            Clock clock,
            DataFolder folder) {
        return new IngestionContext(
                clients,
                metadata,
                deadLetters,
                forks,
                restores,
                cluster,
                inserts,
                delivery,
                IngestionLog.into(processes),
                scheduler,
                clock,
                folder.scratch());
    }

    @Bean
    KafkaIngestion kafkaIngestion(
            KafkaSourceProperties kafka,
            ClusterProperties cluster,
            KafkaMemoryLimits memory,
            IngestionContext context) {
        return new KafkaIngestion(kafka.checked(cluster.name()), context, memory);
    }

    @Bean
    SystemTableProvider kafkaConsumersTable(KafkaIngestion sources, Gateways gateways) {
        List<SystemTable> tables = List.of(gateways.tableOfAll(sources.table()));
        return () -> tables;
    }

    @Bean
    HealthIndicator kafkaHealthIndicator(KafkaIngestion sources) {
        return () -> ComponentHealth.degradedBy(sources.problems());
    }
}
