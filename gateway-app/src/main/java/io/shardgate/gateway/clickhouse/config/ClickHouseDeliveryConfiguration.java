package io.shardgate.gateway.clickhouse.config;

import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.HeapBudgets;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.delivery.ClickHouseWriter;
import io.shardgate.gateway.clickhouse.delivery.RetryFilter;
import io.shardgate.gateway.clickhouse.delivery.settling.ClickHouseServers;
import io.shardgate.gateway.clickhouse.delivery.settling.InsertSender;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans that store batches in ClickHouse. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
class ClickHouseDeliveryConfiguration {
    @Bean
    ReplicaBreakers replicaBreakers(Clock clock) {
        return new ReplicaBreakers(clock);
    }

    @Bean
    InsertSender.Factory insertSenders(ClickHouseClient client, ClickHouseCatalog catalog, ReplicaBreakers breakers) {
        return new InsertSender.Factory(new ClickHouseServers(client, catalog), catalog, breakers);
    }

    @Bean(initMethod = "start")
    ClickHouseWriter clickHouseWriter(
            DataFolder folder,
            ClickHouseCatalog catalog,
            InsertSender.Factory senders,
            RetryFilter retries,
            ReceiptStore receipts,
            HeapBudgets heap,
            Clock clock,
            Scheduler scheduler)
            throws IOException {
        // This much fits in the part of the heap that the other budgets leave.
        MemoryBudget memory = new MemoryBudget(heap.batches() / 2);
        return new ClickHouseWriter(
                folder.resolve("seals"),
                new ClickHouseWriter.Dependencies(catalog, senders, retries, receipts, memory, clock, scheduler));
    }
}
