package io.shardgate.gateway;

import io.shardgate.app.ClusterProperties;
import io.shardgate.app.Healths;
import io.shardgate.app.HeapShares;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Keeper;
import io.shardgate.disk.DataFolder;
import io.shardgate.gateway.delivery.Relay;
import io.shardgate.gateway.kafka.Brokers;
import io.shardgate.gateway.kafka.DeadLetters;
import io.shardgate.gateway.kafka.ForkRegistry;
import io.shardgate.gateway.kafka.KafkaMemory;
import io.shardgate.gateway.kafka.KafkaSources;
import io.shardgate.gateway.kafka.Pipeline;
import io.shardgate.insert.Inserts;
import io.shardgate.work.Scheduler;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.ProducerFactory;

/** The Kafka sources. While there are none, nothing connects to a broker. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(KafkaSourceProperties.class)
class KafkaConfiguration {
    @Bean
    KafkaMemory kafkaMemory(HeapShares heap, KafkaSourceProperties kafka) {
        return new KafkaMemory(heap.kafka(), kafka.sources().size());
    }

    @Bean
    Brokers brokers(ConsumerFactory<?, ?> consumers, KafkaMemory memory, DataFolder folder) {
        return new Brokers(consumers, memory, folder.id());
    }

    @Bean
    DeadLetters deadLetters(ProducerFactory<?, ?> producers, KafkaMemory memory) {
        return new DeadLetters(producers, memory);
    }

    @Bean
    Pipeline kafkaPipeline(
            Brokers brokers,
            DeadLetters deadLetters,
            Keeper keeper,
            ClusterView cluster,
            Inserts inserts,
            Relay relay,
            Scheduler scheduler,
            Clock clock,
            DataFolder folder) {
        return new Pipeline(
                brokers,
                deadLetters,
                new ForkRegistry(keeper),
                cluster,
                inserts,
                relay,
                scheduler,
                clock,
                folder.scratch());
    }

    @Bean
    KafkaSources kafkaSources(
            KafkaSourceProperties kafka, ClusterProperties cluster, KafkaMemory memory, Pipeline pipeline) {
        return new KafkaSources(kafka.checked(cluster.name()), pipeline, memory);
    }

    @Bean
    HealthIndicator kafkaHealthIndicator(KafkaSources sources) {
        return () -> Healths.degradedBy(sources.problems());
    }
}
