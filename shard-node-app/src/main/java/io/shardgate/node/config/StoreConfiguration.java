package io.shardgate.node.config;

import io.shardgate.client.NodeClient;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.zookeeper.CuratorZnodeStore;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.ComponentHealth;
import io.shardgate.config.LivenessCheck;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.io.DataFolder;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.log.ZooKeeperLog;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.replication.HttpReplicationClient;
import io.shardgate.node.replication.ReplicationClient;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.replication.ShardLeaderElection;
import io.shardgate.node.replication.ShardPeers;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.store.DedupWindowMaintenance;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.NonReplicatedLogRecovery;
import io.shardgate.node.store.PartScrubber;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.StoreMaintenance;
import io.shardgate.node.store.TableStore;
import io.shardgate.store.Catalog;
import io.shardgate.store.KeyValueStore;
import java.io.IOException;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Creates the two table stores and their background jobs: replication, merges, maintenance and scrubbing. */
@Configuration(proxyBeanMethods = false)
class StoreConfiguration {
    private static final String REPLICATED = "replicated";
    private static final String LOCAL = "local";

    private final DataFolder folder;
    private final Catalog catalog;
    private final ClusterMembership cluster;
    private final Clock clock;
    private final Scheduler scheduler;
    private final NodeProperties node;
    private final ZooKeeperLog shardLog;
    private final PartStorage replicatedFiles;
    private final ReplicationClient replicationClient;

    StoreConfiguration(
            DataFolder folder,
            Catalog catalog,
            ClusterMembership cluster,
            Clock clock,
            Scheduler scheduler,
            NodeProperties node,
            CuratorZnodeStore znodes,
            NodeClient client)
            throws IOException {
        this.folder = folder;
        this.catalog = catalog;
        this.cluster = cluster;
        this.clock = clock;
        this.scheduler = scheduler;
        this.node = node;
        shardLog = new ZooKeeperLog(znodes, node.shard(), node.snapshotEntries() / 2);
        replicatedFiles = filesOf(REPLICATED, folder, clock);
        replicationClient = new HttpReplicationClient(client, cluster, replicatedFiles);
    }

    @Bean
    ShardLeaderElection leadership(CuratorZnodeStore znodes, DataFolder.Owner self) {
        return new ShardLeaderElection(znodes, self);
    }

    @Bean
    ShardPeers shardPeers(DataFolder.Owner self, ShardLeaderElection election) {
        return new ShardPeers(cluster, self, replicationClient, election, scheduler);
    }

    @Bean
    NonReplicatedLogRecovery ownLog(KeyValueStore blockIds) {
        return new NonReplicatedLogRecovery(catalog, blockIds);
    }

    @Bean
    HealthIndicator logTimeHealthIndicator(NodeStores stores) {
        return () -> ComponentHealth.degradedBy(stores.both().stream()
                .filter(store -> store.stateMachine().restartReason().isEmpty()
                        && store.stateMachine().logTimeAhead().toMinutes() > 0)
                .map(store -> "A wrong clock has dated the log of the " + store.name() + " tables "
                        + store.stateMachine().logTimeAhead().toMinutes()
                        + " minutes ahead. Their block IDs last that much longer")
                .toList());
    }

    @Bean
    LivenessCheck stateMachineLiveness(NodeStores stores) {
        return () -> stores.both().stream()
                .flatMap(store -> store.stateMachine().restartReason().stream())
                .toList();
    }

    @Bean
    NodeStores stores(ShardPeers peers, KeyValueStore blockIds, NonReplicatedLogRecovery nonReplicatedLog)
            throws IOException {
        CommitLog copy = new CatalogLog(catalog, REPLICATED, CatalogLog.Durability.UNSYNCED);

        PartStorage localFiles = filesOf(LOCAL, folder, clock);
        return new NodeStores(
                new TableStore(
                        REPLICATED,
                        new ReplicatedStateMachine(
                                shardLog, copy, new BlockIdIndex(blockIds, 'R'), replicatedFiles.localParts(), clock),
                        replicatedFiles,
                        peers,
                        cluster,
                        folder.id()),
                new TableStore(
                        LOCAL,
                        nonReplicatedLog.open(localFiles, cluster, clock),
                        localFiles,
                        PeerReplicas.NONE,
                        cluster,
                        folder.id()));
    }

    @Bean(initMethod = "start")
    ReplicationService replication(NodeStores stores, ShardPeers peers, ShardLeaderElection election) {
        return new ReplicationService(
                stores.replicated(), shardLog, peers, replicationClient, election::enter, scheduler);
    }

    @Bean(initMethod = "start")
    MergeScheduler replicatedMerges(NodeStores stores) {
        return new MergeScheduler(stores.replicated(), Runtime.getRuntime().maxMemory(), scheduler);
    }

    @Bean(initMethod = "start")
    MergeScheduler localMerges(NodeStores stores) {
        return new MergeScheduler(stores.nonReplicated(), Runtime.getRuntime().maxMemory(), scheduler);
    }

    @Bean(initMethod = "wake")
    BackgroundJob replicatedMaintenance(NodeStores stores) {
        return new BackgroundJob(
                "Maintenance of the Replicated tables",
                scheduler,
                new StoreMaintenance(stores.replicated(), shardLog::compact, catalog, node.snapshotEntries())::step);
    }

    @Bean(initMethod = "wake")
    BackgroundJob localMaintenance(NodeStores stores, NonReplicatedLogRecovery nonReplicatedLog) {
        return new BackgroundJob(
                "Maintenance of the other tables",
                scheduler,
                new StoreMaintenance(stores.nonReplicated(), nonReplicatedLog::compact, catalog, node.snapshotEntries())
                        ::step);
    }

    @Bean
    BackgroundJob replicatedWindowMaintenance(NodeStores stores, GatewayRegistry gateways) {
        return new DedupWindowMaintenance(stores.replicated(), gateways).start(scheduler);
    }

    @Bean
    BackgroundJob localWindowMaintenance(NodeStores stores, GatewayRegistry gateways) {
        return new DedupWindowMaintenance(stores.nonReplicated(), gateways).start(scheduler);
    }

    @Bean(initMethod = "wake")
    BackgroundJob scrubbing(NodeStores stores) {
        List<PartScrubber> scrubbers = stores.both().stream()
                .map(store -> new PartScrubber(store, clock))
                .toList();
        return new BackgroundJob(
                "Checking parts",
                scheduler,
                () -> Collections.min(scrubbers.stream().map(PartScrubber::step).toList()));
    }

    private static PartStorage filesOf(String store, DataFolder folder, Clock clock) throws IOException {
        return new PartStorage(new PartFolder(folder.parts().resolve(store), folder.damaged()), clock);
    }
}
