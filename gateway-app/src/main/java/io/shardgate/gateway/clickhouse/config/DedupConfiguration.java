package io.shardgate.gateway.clickhouse.config;

import io.shardgate.cluster.Replica;
import io.shardgate.cluster.zookeeper.ZnodeStore;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.error.ErrorCode;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.client.ClickHouseClient;
import io.shardgate.gateway.clickhouse.dedup.ClaimMaintenance;
import io.shardgate.gateway.clickhouse.dedup.IdRetryFilter;
import io.shardgate.gateway.clickhouse.dedup.QueueNeeds;
import io.shardgate.gateway.clickhouse.dedup.UnsharedGatewayCheck;
import io.shardgate.gateway.clickhouse.dedup.claims.ClaimRegistry;
import io.shardgate.gateway.clickhouse.dedup.evidence.ClickHouseStoredRows;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.store.KeyValueStore;
import java.net.URI;
import java.time.Clock;
import java.util.Comparator;
import java.util.Optional;
import java.util.function.Supplier;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.unit.DataSize;

/** The block IDs by which a gateway in front of ClickHouse catches producers' retries. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
@EnableConfigurationProperties(DedupConfiguration.DedupProperties.class)
class DedupConfiguration {
    /** @param logSize how much of ZooKeeper's memory the block IDs of one table may take */
    @ConfigurationProperties("shardgate.clickhouse.dedup")
    record DedupProperties(@DefaultValue("64MB") DataSize logSize) {
        DedupProperties {
            if (logSize.toMegabytes() < 1) {
                throw ErrorCode.BAD_ARGUMENTS.exception("shardgate.clickhouse.dedup.log-size must be at least 1MB");
            }
        }
    }

    @Bean
    ClaimRegistry claimRegistry(
            KeyValueStore store, Optional<ZnodeStore> zooKeeper, DedupProperties properties, Clock clock) {
        return zooKeeper
                .map(shared ->
                        ClaimRegistry.shared(store, shared, properties.logSize().toBytes(), clock))
                .orElseGet(() -> ClaimRegistry.local(store, clock));
    }

    @Bean
    IdRetryFilter retryFilter(ClaimRegistry registry, ClickHouseClient client, ClickHouseCatalog catalog) {
        return new IdRetryFilter(
                registry,
                new ClickHouseStoredRows(client, catalog),
                () -> catalog.topology().requireRouting());
    }

    @Bean(initMethod = "start")
    UnsharedGatewayCheck unsharedGatewayCheck(
            ClickHouseClient client,
            ClickHouseCatalog catalog,
            ClickHouseProperties clickHouse,
            Optional<ZnodeStore> zooKeeper,
            Scheduler scheduler) {
        Supplier<Optional<URI>> server = () -> catalog.topology().replicas().stream()
                .filter(catalog::isAlive)
                .min(Comparator.comparing(Replica::name))
                .map(replica -> URI.create(replica.url()));
        return new UnsharedGatewayCheck(client, server, clickHouse.cluster(), zooKeeper.isPresent(), scheduler);
    }

    @Bean(initMethod = "start")
    ClaimMaintenance claimMaintenance(
            ClaimRegistry registry, QueueStore queues, ClickHouseCatalog catalog, Clock clock, Scheduler scheduler) {
        return new ClaimMaintenance(registry, new QueueNeeds(queues, catalog), clock, scheduler);
    }
}
