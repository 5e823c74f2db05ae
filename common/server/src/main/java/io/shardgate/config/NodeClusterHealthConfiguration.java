package io.shardgate.config;

import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.cluster.membership.ClusterClock;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.error.ShardgateException;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health of what the members of a cluster of nodes share through ZooKeeper. */
@Configuration(proxyBeanMethods = false)
class NodeClusterHealthConfiguration {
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
