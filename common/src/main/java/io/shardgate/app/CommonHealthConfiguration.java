package io.shardgate.app;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.ClusterClock;
import io.shardgate.cluster.Membership;
import io.shardgate.disk.H2Catalog;
import io.shardgate.error.ShardgateException;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health components that gateways and nodes both have. */
@Configuration(proxyBeanMethods = false)
class CommonHealthConfiguration {
    /** Liveness. */
    @Bean
    HealthIndicator storageHealthIndicator(List<RestartReasons> parts) {
        return () -> Healths.downFor(
                parts.stream().flatMap(part -> part.get().stream()).toList());
    }

    @Bean
    RestartReasons catalogRestartReasons(H2Catalog catalog) {
        return () -> catalog.restartReason().stream().toList();
    }

    @Bean
    HealthIndicator catalogHealthIndicator(H2Catalog catalog, Membership membership) {
        return () -> Healths.degradedBy(Stream.concat(catalog.damage().stream(), membership.unsavedCopy().stream())
                .toList());
    }

    @Bean
    HealthIndicator zooKeeperHealthIndicator(Membership membership) {
        return () -> Healths.degradedBy(
                membership.outage().map(ShardgateException::message).stream().toList());
    }

    @Bean
    HealthIndicator upgradeHealthIndicator(Membership membership) {
        return () -> Healths.degradedBy(membership.pendingUpgrade().stream().toList());
    }

    @Bean
    HealthIndicator clockHealthIndicator(ClusterClock clock) {
        return () -> Healths.degradedBy(clock.problems());
    }

    @Bean
    Gauge clockSkew(ClusterClock clock, MeterRegistry registry) {
        return Gauge.builder("shardgate.clock.skew", () -> clock.skew().toMillis() / 1000.0)
                .baseUnit("seconds")
                .description("How far this machine's clock is ahead of ZooKeeper's")
                .register(registry);
    }
}
