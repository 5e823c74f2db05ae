package io.shardgate.gateway.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.DrainRequests;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.Deadline;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.ClusterProperties;
import io.shardgate.config.ComponentHealth;
import io.shardgate.config.NodeClusterConfiguration;
import io.shardgate.config.ZooKeeperProperties;
import io.shardgate.gateway.api.ClusterSummary;
import io.shardgate.gateway.api.TableReport;
import io.shardgate.gateway.config.backend.BackEnd;
import io.shardgate.gateway.config.backend.BatchMemory;
import io.shardgate.gateway.config.backend.ConditionalOnBackEnd;
import io.shardgate.gateway.config.backend.ReplicaGauges;
import io.shardgate.gateway.coordination.DrainResponder;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.kafka.checkpoint.ForkRegistry;
import io.shardgate.gateway.kafka.checkpoint.RestoredPositions;
import io.shardgate.gateway.kafka.checkpoint.ZooKeeperForkRegistry;
import io.shardgate.gateway.kafka.delivery.OffsetDelivery;
import io.shardgate.gateway.kafka.delivery.RangeDelivery;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.read.ClusterSystemTables;
import io.shardgate.gateway.read.ReplicaQueryClient;
import io.shardgate.gateway.read.ShardedTableSource;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.interpreter.TableSource;
import io.shardgate.io.DataFolder;
import io.shardgate.metrics.GaugeTable;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The back end whose shards are Shardgate's own nodes, which the gateway finds in ZooKeeper. */
@Configuration(proxyBeanMethods = false)
@ConditionalOnBackEnd(BackEnd.NODES)
@Import(NodeClusterConfiguration.class)
class NodeBackEndConfiguration {
    @Bean
    DataFolder.Owner owner(ClusterProperties cluster) {
        return DataFolder.Owner.gateway(cluster.name());
    }

    /** Containers and pods have their name in {@code HOSTNAME}. */
    @Bean
    MemberRole.Gateway role(ClusterProperties cluster, DataFolder folder, @Value("${HOSTNAME:}") String host) {
        return new MemberRole.Gateway((host.isEmpty() ? "" : host + ":") + folder.resolve(""), cluster.definition());
    }

    /**
     * Joins the cluster before the port opens, because the local copy of the schema may lack tables and columns that
     * were created while the gateway was down.
     */
    @Bean
    SmartInitializingSingleton joining(
            ClusterMembership membership,
            MemberRole.Gateway role,
            WeightChangeCoordinator coordinator,
            ZooKeeperProperties zooKeeper) {
        return () -> {
            membership.join(role);
            Deadline deadline = Deadline.after(zooKeeper.joinTimeout());
            membership.awaitJoined(deadline);
            coordinator.awaitSettled(deadline);
        };
    }

    @Bean(initMethod = "start")
    WeightChangeCoordinator coordinator(
            ClusterMembership cluster,
            DataFolder folder,
            MemberRole.Gateway role,
            QueueStore queues,
            EpochTracker epochs,
            GatewayRegistry registry,
            Clock clock,
            Scheduler scheduler) {
        return new WeightChangeCoordinator(cluster, folder.id(), role, queues, epochs, registry, clock, scheduler);
    }

    @Bean(initMethod = "start")
    DrainResponder drainResponder(
            ClusterView cluster,
            DataFolder folder,
            CuratorZnodeStore znodes,
            EpochTracker epochs,
            QueueDrainer drainer,
            Scheduler scheduler) {
        return new DrainResponder(cluster, folder.id(), new DrainRequests(znodes), epochs, drainer, scheduler);
    }

    @Bean
    ReplicaFailover failover(ClusterView cluster, NodeClient nodeClient, Clock clock) {
        return new ReplicaFailover(cluster, new HttpBatchTransport(nodeClient), clock);
    }

    @Bean
    HeldBatches heldBatches() {
        return HeldBatches.NONE;
    }

    @Bean
    RangeDelivery rangeDelivery(ShardWriter writer, ClusterView cluster, BatchMemory memory, Scheduler scheduler) {
        return new OffsetDelivery(writer, cluster, memory.budget(), scheduler);
    }

    @Bean
    ForkRegistry forks(CuratorZnodeStore znodes) {
        return new ZooKeeperForkRegistry(znodes);
    }

    @Bean
    RestoredPositions restoredPositions(CuratorZnodeStore znodes) {
        return new RestoredPositions(znodes);
    }

    @Bean
    DrainOnShutdown.Listener leaving(WeightChangeCoordinator coordinator) {
        return coordinator::leave;
    }

    @Bean
    ClusterSummary clusterSummary(ClusterProperties cluster, WeightChangeCoordinator coordinator) {
        return new ClusterSummary(BackEnd.NODES, cluster.name(), coordinator::pendingChange, TableReport::of);
    }

    @Bean
    ReplicaQueryClient replicaQueries(NodeClient nodeClient, ClusterView cluster, MeterRegistry meters) {
        return new ReplicaQueryClient(nodeClient, cluster, meters);
    }

    @Bean
    TableSource shards(ClusterView cluster, ReplicaQueryClient queries) {
        return new ShardedTableSource(cluster, queries);
    }

    @Bean
    SystemTableProvider allNodesTables(ClusterView cluster, ReplicaQueryClient queries, Scheduler scheduler) {
        return new ClusterSystemTables(cluster, queries, scheduler);
    }

    /**
     * Decides readiness. Once the cluster is known, an outage of shards or ZooKeeper does not count, because the
     * gateway can still queue inserts.
     */
    @Bean
    HealthIndicator insertsHealthIndicator(ClusterMembership membership, QueueStore queues) {
        return () -> ComponentHealth.downFor(
                membership.knowsCluster() && membership.topology().routing() != null
                        ? queues.failures()
                        : List.of("This gateway has not joined its cluster yet"));
    }

    @Bean
    HealthIndicator definitionHealthIndicator(ClusterMembership membership, WeightChangeCoordinator coordinator) {
        return () -> ComponentHealth.degradedBy(
                Stream.concat(membership.ignoredDefinitionReason().stream(), coordinator.pendingChange().stream())
                        .toList());
    }

    @Bean
    HealthIndicator gatewaysHealthIndicator(WeightChangeCoordinator coordinator) {
        return () -> ComponentHealth.degradedBy(coordinator.absentGateways());
    }

    @Bean
    GaugeTable<Replica> replicaGauges(MeterRegistry registry, ClusterMembership cluster, ReplicaFailover failover) {
        return ReplicaGauges.of(registry, cluster, cluster::knowsCluster, failover::isBreakerOpen);
    }
}
