package io.shardgate.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.http.skipped.SkippedRowController;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.io.DataFolder;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The beans that keep bad rows. Each app adds the {@code SkippedRowArchive} that its routes answer from. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(SkippedRowProperties.class)
@Import(SkippedRowController.class)
class SkippedRowConfiguration {
    private static final Duration EXPIRY_INTERVAL = Duration.ofMinutes(1);

    @Bean
    SkippedRowStore skippedRowStore(DataFolder folder, SkippedRowProperties properties, MeterRegistry meters)
            throws IOException {
        return new SkippedRowStore(
                folder.resolve("skipped"), folder.scratch(), folder.damaged(), properties.toLimits(), meters);
    }

    @Bean(initMethod = "wake")
    BackgroundJob skippedRowExpiry(SkippedRowStore store, Scheduler scheduler, Clock clock) {
        return new BackgroundJob("Expiring skipped rows", scheduler, () -> {
            store.expire(clock.instant());
            return EXPIRY_INTERVAL;
        });
    }
}
