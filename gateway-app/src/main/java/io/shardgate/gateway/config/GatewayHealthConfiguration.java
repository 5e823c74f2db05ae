package io.shardgate.gateway.config;

import io.shardgate.config.ComponentHealth;
import io.shardgate.config.LivenessCheck;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueStatus;
import io.shardgate.gateway.queue.QueueStore;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The gateway's health indicators. Each bean's name gives the name of its component in the health endpoint. */
@Configuration(proxyBeanMethods = false)
class GatewayHealthConfiguration {
    @Bean
    LivenessCheck queueRestartReasons(QueueStore queues) {
        return queues::failedSyncs;
    }

    @Bean
    HealthIndicator queuesHealthIndicator(QueueAdmin queues) {
        return () -> ComponentHealth.degradedBy(queues.statuses().stream()
                .flatMap(status -> problemsOf(status).stream())
                .toList());
    }

    private static List<String> problemsOf(QueueStatus status) {
        String queue = status.database() + "." + status.table() + ", shard " + status.shardNum();
        List<String> problems = new ArrayList<>();
        if (status.brokenDataFiles() > 0) {
            problems.add(queue + ": " + status.brokenDataFiles() + " damaged records are in "
                    + Path.of(status.dataPath(), "broken"));
        }
        if (status.errorCount() > 0) {
            problems.add(queue + ": " + status.dataFiles() + " pieces wait, " + status.parkedFiles() + " of them parked"
                    + (status.inDoubtFiles() > 0 ? " and " + status.inDoubtFiles() + " in doubt. " : ". ")
                    + status.lastException());
        }
        return problems;
    }
}
