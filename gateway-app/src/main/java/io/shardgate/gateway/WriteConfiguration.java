package io.shardgate.gateway;

import io.shardgate.app.HeapShares;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Role;
import io.shardgate.disk.DataFolder;
import io.shardgate.disk.KeyValueStore;
import io.shardgate.gateway.coordination.Coordinator;
import io.shardgate.gateway.delivery.Background;
import io.shardgate.gateway.delivery.Drain;
import io.shardgate.gateway.delivery.Failover;
import io.shardgate.gateway.delivery.Foreground;
import io.shardgate.gateway.delivery.GatewaySink;
import io.shardgate.gateway.delivery.ParkedControl;
import io.shardgate.gateway.delivery.QueueControl;
import io.shardgate.gateway.delivery.Receipts;
import io.shardgate.gateway.delivery.Relay;
import io.shardgate.gateway.delivery.SeenKeys;
import io.shardgate.gateway.delivery.Senders;
import io.shardgate.gateway.queue.Queues;
import io.shardgate.gateway.routing.Epochs;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.Inserts;
import io.shardgate.peer.HttpTransport;
import io.shardgate.peer.PeerClient;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Scheduler;
import java.io.IOException;
import java.time.Clock;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The write path, from a routed block to a shard. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties(QueueProperties.class)
class WriteConfiguration {
    private static final int JOURNAL_BYTES = 8 << 20;

    /** Apart from the inserts' budget: inserts that wait for room in a queue must not starve what empties it. */
    private final MemoryBudget batchMemory;

    WriteConfiguration(HeapShares heap) {
        batchMemory = new MemoryBudget(heap.batches());
    }

    @Bean
    Queues queues(DataFolder folder, QueueProperties properties, Scheduler scheduler) throws IOException {
        return new Queues(folder.resolve("queues"), properties.diskReserve().toBytes(), JOURNAL_BYTES, scheduler);
    }

    @Bean
    Epochs epochs(ClusterView cluster) {
        return new Epochs(cluster);
    }

    @Bean(initMethod = "start")
    Coordinator coordinator(
            Membership cluster,
            DataFolder folder,
            Role.Gateway role,
            Queues queues,
            Epochs epochs,
            GatewayRegistry registry,
            Clock clock,
            Scheduler scheduler) {
        return new Coordinator(cluster, folder.id(), role, queues, epochs, registry, clock, scheduler);
    }

    @Bean
    SeenKeys seenKeys(KeyValueStore blockIds, ClusterView cluster, Clock clock, Scheduler scheduler) {
        return new SeenKeys(blockIds, cluster, clock, scheduler);
    }

    @Bean
    Receipts receipts(Clock clock) {
        return new Receipts(clock);
    }

    @Bean
    Failover failover(ClusterView cluster, PeerClient peers, Clock clock) {
        return new Failover(cluster, new HttpTransport(peers), clock);
    }

    @Bean(initMethod = "start")
    Senders senders(
            Queues queues,
            Failover failover,
            ClusterView cluster,
            Epochs epochs,
            Receipts receipts,
            Clock clock,
            Scheduler scheduler) {
        return new Senders(queues, failover, cluster, epochs, receipts, batchMemory, clock, scheduler);
    }

    @Bean
    Foreground foreground(Failover failover, ClusterView cluster, Scheduler scheduler) {
        return new Foreground(failover, cluster, batchMemory, scheduler);
    }

    @Bean
    Relay relay(Failover failover, ClusterView cluster, Scheduler scheduler) {
        return new Relay(failover, cluster, batchMemory, scheduler);
    }

    @Bean
    InsertSink sink(
            ClusterView cluster,
            Epochs epochs,
            SeenKeys keys,
            Queues queues,
            Foreground foreground,
            Receipts receipts,
            DataFolder folder,
            Clock clock) {
        return new GatewaySink(
                cluster, epochs, keys, new Background(queues, receipts, clock), foreground, receipts, folder.scratch());
    }

    @Bean
    QueueControl queueControl(Senders senders, ClusterView cluster, Clock clock) {
        return new QueueControl(senders, cluster, clock);
    }

    @Bean
    ParkedControl parkedControl(Senders senders, Receipts receipts, ClusterView cluster, Inserts inserts, Clock clock) {
        return new ParkedControl(senders, receipts, cluster, inserts, clock);
    }

    @Bean
    Drain drain(Queues queues, Senders senders) {
        return new Drain(queues, senders);
    }

    @Bean
    DrainOnShutdown drainOnShutdown(Drain drain, Coordinator coordinator, QueueProperties properties) {
        return new DrainOnShutdown(drain, coordinator, properties.drainTimeout());
    }
}
