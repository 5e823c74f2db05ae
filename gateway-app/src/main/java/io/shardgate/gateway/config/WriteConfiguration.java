package io.shardgate.gateway.config;

import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.HeapBudgets;
import io.shardgate.gateway.config.backend.BatchMemory;
import io.shardgate.gateway.delivery.GatewayInsertSink;
import io.shardgate.gateway.delivery.IdempotencyKeyCache;
import io.shardgate.gateway.delivery.admin.ParkedPieceAdmin;
import io.shardgate.gateway.delivery.admin.QueueAdmin;
import io.shardgate.gateway.delivery.admin.QueueDrainer;
import io.shardgate.gateway.delivery.background.BackgroundDelivery;
import io.shardgate.gateway.delivery.background.ReceiptStore;
import io.shardgate.gateway.delivery.background.SendSwitches;
import io.shardgate.gateway.delivery.background.SenderSupervisor;
import io.shardgate.gateway.delivery.background.StoredSendSwitches;
import io.shardgate.gateway.delivery.foreground.ForegroundDelivery;
import io.shardgate.gateway.delivery.transport.HeldBatches;
import io.shardgate.gateway.delivery.transport.ShardWriter;
import io.shardgate.gateway.queue.QueueStore;
import io.shardgate.gateway.routing.EpochTracker;
import io.shardgate.insert.InsertService;
import io.shardgate.insert.InsertSink;
import io.shardgate.io.DataFolder;
import io.shardgate.store.KeyValueStore;
import java.io.IOException;
import java.time.Clock;
import java.util.List;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.DependsOn;

/** The beans of the write path, from a parsed block to its shards. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties({QueueProperties.class, InsertProperties.class})
class WriteConfiguration {
    private static final int JOURNAL_BYTES = 8 << 20;

    private final MemoryBudget batchMemory;

    WriteConfiguration(HeapBudgets heap) {
        batchMemory = new MemoryBudget(heap.batches());
    }

    @Bean
    BatchMemory batchMemory() {
        return new BatchMemory(batchMemory);
    }

    @Bean
    QueueStore queues(DataFolder folder, QueueProperties properties, Scheduler scheduler) throws IOException {
        return new QueueStore(folder.resolve("queues"), properties.diskReserve().toBytes(), JOURNAL_BYTES, scheduler);
    }

    @Bean
    EpochTracker epochs(ClusterView cluster) {
        return new EpochTracker(cluster);
    }

    @Bean
    IdempotencyKeyCache idempotencyKeys(KeyValueStore blockIds, ClusterView cluster, Clock clock, Scheduler scheduler) {
        return new IdempotencyKeyCache(blockIds, cluster, clock, scheduler);
    }

    @Bean
    ReceiptStore receipts(DataFolder folder, QueueStore queues, Clock clock) throws IOException {
        return new ReceiptStore(folder.resolve("receipts"), folder.id(), queues.all(), clock);
    }

    @Bean
    SendSwitches sendSwitches(DataFolder folder) throws IOException {
        return StoredSendSwitches.inFile(folder.resolve("send-switches.json"));
    }

    @Bean(initMethod = "start")
    @DependsOn("storedSendSwitches")
    SenderSupervisor senders(
            QueueStore queues,
            ShardWriter writer,
            ClusterView cluster,
            EpochTracker epochs,
            ReceiptStore receipts,
            SendSwitches switches,
            Clock clock,
            Scheduler scheduler) {
        return new SenderSupervisor(queues, writer, cluster, epochs, receipts, switches, batchMemory, clock, scheduler);
    }

    @Bean
    ForegroundDelivery foreground(
            ShardWriter writer, ClusterView cluster, InsertProperties inserts, Scheduler scheduler) {
        return new ForegroundDelivery(writer, cluster, batchMemory, inserts.linger(), scheduler);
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
    QueueAdmin queueAdmin(SenderSupervisor senders, HeldBatches held, Clock clock) {
        return new QueueAdmin(senders, held, clock);
    }

    @Bean
    ParkedPieceAdmin parkedPieceAdmin(
            SenderSupervisor senders,
            HeldBatches held,
            ReceiptStore receipts,
            ClusterView cluster,
            InsertService inserts,
            Clock clock) {
        return new ParkedPieceAdmin(senders, held, receipts, cluster, inserts, clock);
    }

    @Bean
    QueueDrainer queueDrainer(QueueStore queues, SenderSupervisor senders, HeldBatches held) {
        return new QueueDrainer(queues, senders, held);
    }

    @Bean
    DrainOnShutdown drainOnShutdown(
            QueueDrainer drainer, List<DrainOnShutdown.Listener> listeners, QueueProperties properties) {
        return new DrainOnShutdown(drainer, listeners, properties.drainTimeout());
    }
}
