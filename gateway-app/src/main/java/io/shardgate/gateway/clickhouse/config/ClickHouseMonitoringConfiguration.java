package io.shardgate.gateway.clickhouse.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.shardgate.cluster.Replica;
import io.shardgate.config.ComponentHealth;
import io.shardgate.gateway.api.ClusterSummary;
import io.shardgate.gateway.clickhouse.catalog.ClickHouseCatalog;
import io.shardgate.gateway.clickhouse.dedup.ClaimMaintenance;
import io.shardgate.gateway.clickhouse.delivery.ClickHouseWriter;
import io.shardgate.gateway.clickhouse.monitoring.MeteredWriter;
import io.shardgate.gateway.clickhouse.monitoring.TableDescriber;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.config.backend.ReplicaGauges;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaBreakers;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.metrics.GaugeTable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** The health components, metrics and reports that a gateway has in front of ClickHouse. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.CLICKHOUSE)
class ClickHouseMonitoringConfiguration {
    /**
     * Decides readiness. Once the tables are known, if only from the copy on disk, an outage of ClickHouse does not
     * count, because the gateway can still queue inserts.
     */
    @Bean
    HealthIndicator insertsHealthIndicator(ClickHouseCatalog catalog, QueueStore queues) {
        return () -> ComponentHealth.downFor(
                catalog.hasJoined()
                        ? queues.failures()
                        : List.of("This gateway has never read ClickHouse's shards and tables"));
    }

    @Bean
    HealthIndicator clickHouseHealthIndicator(ClickHouseCatalog catalog) {
        return () -> ComponentHealth.degradedBy(catalog.problems());
    }

    @Bean
    HealthIndicator deduplicationHealthIndicator(ClaimMaintenance claims) {
        return () -> ComponentHealth.degradedBy(claims.problems());
    }

    @Bean
    GaugeTable<Replica> replicaGauges(MeterRegistry registry, ClickHouseCatalog catalog, ReplicaBreakers breakers) {
        return ReplicaGauges.of(registry, catalog, catalog::hasJoined, breakers::isOpen);
    }

    @Bean
    GaugeTable<HeldBatches> unsettledGauge(MeterRegistry registry, HeldBatches held, Clock clock) {
        return new GaugeTable<HeldBatches>(registry, () -> List.of(held), batches -> Tags.empty())
                .gauge(
                        "shardgate.unsettled.age.seconds",
                        "How long ago the oldest batch was sent whose outcome is still unknown",
                        batches -> batches.oldestUnsettled()
                                .map(since -> (double) Math.max(
                                        0,
                                        Duration.between(since, clock.instant()).toSeconds()))
                                .orElse(0.0));
    }

    @Bean
    @Primary
    MeteredWriter meteredWriter(ClickHouseWriter writer, MeterRegistry registry) {
        return new MeteredWriter(writer, registry);
    }

    @Bean
    ClusterSummary clusterSummary(ClickHouseProperties clickHouse, ClickHouseCatalog catalog) {
        return new ClusterSummary(
                BackEnd.CLICKHOUSE, clickHouse.cluster(), Optional::empty, new TableDescriber(catalog)::describe);
    }
}
