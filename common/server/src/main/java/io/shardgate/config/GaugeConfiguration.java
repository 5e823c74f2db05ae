package io.shardgate.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.metrics.GaugeTable;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Refreshes every {@link GaugeTable} bean on a schedule, and publishes the health components as gauges. */
@Configuration(proxyBeanMethods = false)
class GaugeConfiguration {
    private static final String SUFFIX = "HealthIndicator";

    @Bean
    GaugeTable<Map.Entry<String, HealthIndicator>> healthGauges(
            MeterRegistry registry, Map<String, HealthIndicator> indicators) {
        return new GaugeTable<>(
                        registry,
                        () -> List.copyOf(indicators.entrySet()),
                        component -> Tags.of("component", component.getKey().replace(SUFFIX, "")))
                .flag(
                        "shardgate.healthy",
                        "Whether this component of /actuator/health is UP",
                        component -> isUp(component.getValue()));
    }

    @Bean(initMethod = "wake")
    BackgroundJob gaugeRefresh(
            List<GaugeTable<?>> tables,
            Scheduler scheduler,
            @Value("${shardgate.metrics.refresh:5s}") Duration period) {
        return new BackgroundJob("Refreshing the gauges", scheduler, () -> {
            tables.forEach(GaugeTable::refresh);
            return period;
        });
    }

    private static boolean isUp(HealthIndicator indicator) {
        Health health = indicator.health();
        return health != null && health.getStatus().equals(Status.UP);
    }
}
