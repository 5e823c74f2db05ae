package io.shardgate.gateway.clickhouse.config;

import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.mirror.CatalogMirror;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.store.Catalog;
import java.time.Clock;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The gateway's view of ClickHouse's shards and tables. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
class CatalogConfiguration {
    @Bean(initMethod = "start")
    CatalogMirror catalogMirror(
            ClickHouseProperties clickHouse,
            ClickHouseClient client,
            Catalog catalog,
            Scheduler scheduler,
            Clock clock) {
        return new CatalogMirror(clickHouse.servers(), clickHouse.cluster(), client, catalog, scheduler, clock);
    }
}
