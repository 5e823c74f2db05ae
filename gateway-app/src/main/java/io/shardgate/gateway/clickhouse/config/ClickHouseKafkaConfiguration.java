package io.shardgate.gateway.clickhouse.config;

import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.clickhouse.kafka.ProgressRegistry;
import io.shardgate.gateway.clickhouse.kafka.TokenDelivery;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.BatchMemory;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.delivery.Decisions;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.store.Catalog;
import java.util.Optional;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** What the Kafka sources need of the ClickHouse back end. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
class ClickHouseKafkaConfiguration {
    @Bean
    RangeDelivery rangeDelivery(
            ClickHouseCatalog catalog,
            InsertSender.Factory senders,
            Decisions decisions,
            BatchMemory memory,
            Scheduler scheduler) {
        return new TokenDelivery(catalog, senders, decisions, memory.budget(), scheduler);
    }

    @Bean
    ForkRegistry forks(Catalog catalog, Optional<ZnodeStore> znodes) {
        return new ProgressRegistry(catalog, znodes);
    }
}
