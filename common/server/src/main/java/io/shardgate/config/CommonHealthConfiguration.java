package io.shardgate.config;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.store.H2Catalog;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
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
    HealthIndicator catalogHealthIndicator(H2Catalog catalog, ObjectProvider<ClusterMembership> membership) {
        return () -> ComponentHealth.degradedBy(Stream.concat(
                        catalog.damageReports().stream(),
                        membership.stream().flatMap(member -> member.unsavedCopyReason().stream()))
                .toList());
    }
}
