package io.shardgate.config;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.error.ShardgateException;
import io.shardgate.store.H2Catalog;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health components that gateways and nodes both have. */
@Configuration(proxyBeanMethods = false)
class CommonHealthConfiguration {
    /** This component belongs to the liveness probe, so a failed check gets the process restarted. */
    @Bean
    HealthIndicator storageHealthIndicator(List<LivenessCheck> checks) {
        return () -> ComponentHealth.downFor(checks.stream()
                .flatMap(check -> check.restartReasons().stream())
                .toList());
    }

    @Bean
    LivenessCheck catalogLiveness(H2Catalog catalog) {
        return () -> catalog.restartReason().stream().toList();
    }

    @Bean
    HealthIndicator catalogHealthIndicator(H2Catalog catalog, ClusterMembership membership) {
        return () -> ComponentHealth.degradedBy(
                Stream.concat(catalog.damageReports().stream(), membership.unsavedCopyReason().stream())
                        .toList());
    }

    @Bean
    HealthIndicator zooKeeperHealthIndicator(ClusterMembership membership) {
        return () -> ComponentHealth.degradedBy(
                membership.outage().map(ShardgateException::message).stream().toList());
    }

    @Bean
    HealthIndicator upgradeHealthIndicator(ClusterMembership membership) {
        return () -> ComponentHealth.degradedBy(
                membership.pendingUpgradeReason().stream().toList());
    }

    @Bean
    HealthIndicator clockHealthIndicator(ClusterClock clock) {
        return () -> ComponentHealth.degradedBy(clock.problems());
    }

    @Bean
    Gauge clockSkew(ClusterClock clock, MeterRegistry registry) {
        return Gauge.builder("shardgate.clock.skew", () -> clock.skew().toMillis() / 1000.0)
                .baseUnit("seconds")
                .description("How far this machine's clock is ahead of ZooKeeper's")
                .register(registry);
    }
}
