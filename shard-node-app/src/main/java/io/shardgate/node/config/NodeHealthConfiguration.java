package io.shardgate.node.config;

import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.ComponentHealth;
import io.shardgate.error.ShardgateException;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.merge.TtlPauses;
import io.shardgate.node.read.ShortDedupWindowCheck;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.store.NodeStores;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The health indicators of a node. The beans' names appear in the actuator's answers and in its readiness group. */
@Configuration(proxyBeanMethods = false)
class NodeHealthConfiguration {
    /**
     * Says whether the node takes inserts. A replica that has lost ZooKeeper stays up, because it still serves its
     * non-replicated tables, stale reads and its peers.
     */
    @Bean
    HealthIndicator insertsHealthIndicator(ClusterMembership membership, NodeStores stores) {
        return () -> ComponentHealth.downFor(
                membership.hasJoined()
                        ? stores.nonReplicated().whyReadOnly().map(ShardgateException::message).stream()
                                .toList()
                        : List.of("This node has not registered with its cluster yet"));
    }

    /**
     * Says whether this replica has everything that its shard has committed. It is part of readiness, so that a rolling
     * restart waits for it before stopping a peer. Gateways do not consult it when they pick a replica.
     */
    @Bean
    HealthIndicator fullReplicaHealthIndicator(ReplicationService replication) {
        return () ->
                ComponentHealth.degradedBy(replication.whyIncomplete().stream().toList());
    }

    @Bean
    HealthIndicator replicationHealthIndicator(ReplicationService replication) {
        return () -> ComponentHealth.degradedBy(replication.problems());
    }

    @Bean
    TtlPauses ttlPauses(NodeStores stores, List<MergeScheduler> merges) {
        return new TtlPauses(stores, merges);
    }

    @Bean
    HealthIndicator ttlHealthIndicator(TtlPauses pauses, ClusterMembership membership) {
        return () -> ComponentHealth.degradedBy(
                membership.knowsCluster()
                        ? pauses.current().stream()
                                .map(TtlPauses.Pause::describe)
                                .toList()
                        : List.of());
    }

    @Bean
    ShortDedupWindowCheck shortWindows(NodeStores stores, ClusterMembership membership) {
        return new ShortDedupWindowCheck(stores, membership);
    }

    @Bean
    HealthIndicator deduplicationHealthIndicator(ShortDedupWindowCheck windows) {
        return () -> ComponentHealth.degradedBy(windows.problems());
    }

    @Bean(initMethod = "wake")
    BackgroundJob shortWindowWarnings(ShortDedupWindowCheck windows, Scheduler scheduler) {
        return new BackgroundJob("Watching the dedup windows", scheduler, windows::warn);
    }
}
