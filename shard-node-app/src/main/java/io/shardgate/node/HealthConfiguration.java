package io.shardgate.node;

import io.shardgate.app.Healths;
import io.shardgate.cluster.Membership;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.read.ShortWindows;
import io.shardgate.node.replication.Replication;
import io.shardgate.node.store.Stores;
import io.shardgate.work.Job;
import io.shardgate.work.Scheduler;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

@Configuration(proxyBeanMethods = false)
class HealthConfiguration {
    /** A replica that has lost ZooKeeper stays up here, since it still serves its other tables, stale reads and its peers. */
    @Bean
    HealthIndicator insertsHealthIndicator(Membership membership, Stores stores) {
        return () -> Healths.downFor(
                membership.hasJoined()
                        ? stores.local().whyReadOnly().map(ShardgateException::message).stream()
                                .toList()
                        : List.of("This node has not registered with its cluster yet"));
    }

    /**
     * Readiness needs this too. Gateways pick replicas without it, so it only tells whoever restarts nodes that this
     * one's peers may be stopped.
     */
    @Bean
    HealthIndicator fullReplicaHealthIndicator(Replication replication) {
        return () -> Healths.degradedBy(replication.whyIncomplete().stream().toList());
    }

    @Bean
    HealthIndicator replicationHealthIndicator(Replication replication) {
        return () -> Healths.degradedBy(replication.problems());
    }

    @Bean
    ShortWindows shortWindows(Stores stores, Membership membership) {
        return new ShortWindows(stores, membership);
    }

    @Bean
    HealthIndicator deduplicationHealthIndicator(ShortWindows windows) {
        return () -> Healths.degradedBy(windows.problems());
    }

    @Bean(initMethod = "wake")
    Job shortWindowWarnings(ShortWindows windows, Scheduler scheduler) {
        return new Job("Watching the dedup windows", scheduler, windows::warn);
    }
}
