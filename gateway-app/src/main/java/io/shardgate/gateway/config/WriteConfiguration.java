package io.shardgate.gateway.config;

import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.HeapBudgets;
import io.shardgate.gateway.coordination.WeightChangeCoordinator;
import io.shardgate.gateway.delivery.GatewayInsertSink;
import io.shardgate.gateway.delivery.IdempotencyKeyCache;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.background.BackgroundDelivery;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.foreground.ForegroundDelivery;
import io.shardgate.gateway.delivery.foreground.OffsetDelivery;
import io.shardgate.gateway.delivery.transport.ReplicaFailover;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.io.DataFolder;
import io.shardgate.store.KeyValueStore;
import java.io.IOException;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans of the write path, from a parsed block to its shards. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({QueueProperties.class, InsertProperties.class})
class WriteConfiguration {
    private static final int JOURNAL_BYTES = 8 << 20;

    /**
     * Batches have their own budget, so that inserts which wait for queue space cannot starve the senders that free it.
     */
    private final MemoryBudget batchMemory;

    WriteConfiguration(HeapBudgets heap) {
        batchMemory = new MemoryBudget(heap.batches());
    }

    @Bean
    QueueStore queues(DataFolder folder, QueueProperties properties, Scheduler scheduler) throws IOException {
        return new QueueStore(folder.resolve("queues"), properties.diskReserve().toBytes(), JOURNAL_BYTES, scheduler);
    }

    @Bean
    EpochTracker epochs(ClusterView cluster) {
        return new EpochTracker(cluster);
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

    @Bean
    IdempotencyKeyCache idempotencyKeys(KeyValueStore blockIds, ClusterView cluster, Clock clock, Scheduler scheduler) {
        return new IdempotencyKeyCache(blockIds, cluster, clock, scheduler);
    }

    @Bean
    ReceiptStore receipts(Clock clock) {
        return new ReceiptStore(clock);
    }

    @Bean
    ReplicaFailover failover(ClusterView cluster, NodeClient nodeClient, Clock clock) {
        return new ReplicaFailover(cluster, new HttpBatchTransport(nodeClient), clock);
    }

    @Bean(initMethod = "start")
    SenderSupervisor senders(
            QueueStore queues,
            ReplicaFailover failover,
            ClusterView cluster,
            EpochTracker epochs,
            ReceiptStore receipts,
            Clock clock,
            Scheduler scheduler) {
        return new SenderSupervisor(queues, failover, cluster, epochs, receipts, batchMemory, clock, scheduler);
    }

    @Bean
    ForegroundDelivery foreground(
            ReplicaFailover failover, ClusterView cluster, InsertProperties inserts, Scheduler scheduler) {
        return new ForegroundDelivery(failover, cluster, batchMemory, inserts.linger(), scheduler);
    }

    @Bean
    OffsetDelivery offsetDelivery(ReplicaFailover failover, ClusterView cluster, Scheduler scheduler) {
        return new OffsetDelivery(failover, cluster, batchMemory, scheduler);
    }

    @Bean
    InsertSink sink(
            ClusterView cluster,
            EpochTracker epochs,
            IdempotencyKeyCache keys,
            QueueStore queues,
            ForegroundDelivery foreground,
            ReceiptStore receipts,
            DataFolder folder,
            Clock clock) {
        return new GatewayInsertSink(
                cluster,
                epochs,
                keys,
                new BackgroundDelivery(queues, receipts, clock),
                foreground,
                receipts,
                folder.scratch());
    }

    @Bean
    QueueAdmin queueAdmin(SenderSupervisor senders, ClusterView cluster, Clock clock) {
        return new QueueAdmin(senders, cluster, clock);
    }

    @Bean
    ParkedPieceAdmin parkedPieceAdmin(
            SenderSupervisor senders, ReceiptStore receipts, ClusterView cluster, InsertService inserts, Clock clock) {
        return new ParkedPieceAdmin(senders, receipts, cluster, inserts, clock);
    }

    @Bean
    QueueDrainer queueDrainer(QueueStore queues, SenderSupervisor senders) {
        return new QueueDrainer(queues, senders);
    }

    @Bean
    DrainOnShutdown drainOnShutdown(
            QueueDrainer drainer, WeightChangeCoordinator coordinator, QueueProperties properties) {
        return new DrainOnShutdown(drainer, coordinator, properties.drainTimeout());
    }
}
