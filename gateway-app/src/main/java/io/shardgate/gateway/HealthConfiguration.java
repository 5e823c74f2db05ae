package io.shardgate.gateway;

import io.shardgate.app.Healths;
import io.shardgate.app.RestartReasons;
import io.shardgate.cluster.Membership;
import io.shardgate.gateway.coordination.Coordinator;
import io.shardgate.gateway.delivery.QueueControl;
import io.shardgate.gateway.delivery.QueueStatus;
import io.shardgate.gateway.queue.Queues;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class HealthConfiguration {
    /** Readiness. Shards and ZooKeeper play no part once the cluster is known: queueing for them is the gateway's job. */
    @Bean
    HealthIndicator insertsHealthIndicator(Membership membership, Queues queues) {
        return () -> Healths.downFor(
                membership.knowsCluster() && membership.topology().routing() != null
                        ? queues.failures()
                        : List.of("This gateway has not joined its cluster yet"));
    }

    @Bean
    RestartReasons queueRestartReasons(Queues queues) {
        return queues::failedSyncs;
    }

    @Bean
    HealthIndicator queuesHealthIndicator(QueueControl queues) {
        return () -> Healths.degradedBy(queues.statuses().stream()
                .flatMap(status -> problemsOf(status).stream())
                .toList());
    }

    @Bean
    HealthIndicator definitionHealthIndicator(Membership membership, Coordinator coordinator) {
        return () ->
                Healths.degradedBy(Stream.concat(membership.objection().stream(), coordinator.pendingChange().stream())
                        .toList());
    }

    @Bean
    HealthIndicator gatewaysHealthIndicator(Coordinator coordinator) {
        return () -> Healths.degradedBy(coordinator.absentGateways());
    }

    private static List<String> problemsOf(QueueStatus status) {
        String queue = status.database() + "." + status.table() + ", shard " + status.shardNum();
        List<String> problems = new ArrayList<>();
        if (status.brokenDataFiles() > 0) {
            problems.add(queue + ": " + status.brokenDataFiles() + " damaged records are in "
                    + Path.of(status.dataPath(), "broken"));
        }
        if (status.errorCount() > 0) {
            problems.add(queue + ": " + status.dataFiles() + " pieces wait, " + status.parkedFiles()
                    + " of them parked. " + status.lastException());
        }
        return problems;
    }
}
