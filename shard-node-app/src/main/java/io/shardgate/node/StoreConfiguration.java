package io.shardgate.node;

import io.shardgate.app.Healths;
import io.shardgate.app.RestartReasons;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.Keeper;
import io.shardgate.cluster.Membership;
import io.shardgate.dedup.IdIndex;
import io.shardgate.disk.Catalog;
import io.shardgate.disk.DataFolder;
import io.shardgate.disk.KeyValueStore;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.KeeperLog;
import io.shardgate.node.log.Log;
import io.shardgate.node.merge.Merges;
import io.shardgate.node.part.PartFiles;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.replication.HttpPeerLink;
import io.shardgate.node.replication.Leadership;
import io.shardgate.node.replication.PeerLink;
import io.shardgate.node.replication.Replication;
import io.shardgate.node.replication.ShardPeers;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.store.OwnLog;
import io.shardgate.node.store.Peers;
import io.shardgate.node.store.Scrubber;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.node.store.Upkeep;
import io.shardgate.node.store.WindowUpkeep;
import io.shardgate.peer.PeerClient;
import io.shardgate.work.Job;
import io.shardgate.work.Scheduler;
import java.io.IOException;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The two stores, and the work that goes on in them. */
@Configuration(proxyBeanMethods = false)
class StoreConfiguration {
    private static final String REPLICATED = "replicated";
    private static final String LOCAL = "local";

    private final DataFolder folder;
    private final Catalog catalog;
    private final Membership cluster;
    private final Clock clock;
    private final Scheduler scheduler;
    private final NodeProperties node;
    private final KeeperLog shardLog;
    private final PartFiles replicatedFiles;
    private final PeerLink link;

    StoreConfiguration(
            DataFolder folder,
            Catalog catalog,
            Membership cluster,
            Clock clock,
            Scheduler scheduler,
            NodeProperties node,
            Keeper keeper,
            PeerClient client)
            throws IOException {
        this.folder = folder;
        this.catalog = catalog;
        this.cluster = cluster;
        this.clock = clock;
        this.scheduler = scheduler;
        this.node = node;
        shardLog = new KeeperLog(keeper, node.shard(), node.snapshotEntries() / 2);
        replicatedFiles = filesOf(REPLICATED, folder, clock);
        link = new HttpPeerLink(client, cluster, replicatedFiles);
    }

    @Bean
    Leadership leadership(Keeper keeper, DataFolder.Owner self) {
        return new Leadership(keeper, self);
    }

    @Bean
    ShardPeers shardPeers(DataFolder.Owner self, Leadership leadership) {
        return new ShardPeers(cluster, self, link, leadership, scheduler);
    }

    @Bean
    OwnLog ownLog(KeyValueStore blockIds) {
        return new OwnLog(catalog, blockIds);
    }

    @Bean
    HealthIndicator logTimeHealthIndicator(Stores stores) {
        return () -> Healths.degradedBy(stores.both().stream()
                .filter(store -> store.ledger().restartReason().isEmpty()
                        && store.ledger().lead().toMinutes() > 0)
                .map(store -> "A wrong clock has dated the log of the " + store.name() + " tables "
                        + store.ledger().lead().toMinutes() + " minutes ahead. Their block IDs last that much longer")
                .toList());
    }

    @Bean
    RestartReasons ledgerRestartReasons(Stores stores) {
        return () -> stores.both().stream()
                .flatMap(store -> store.ledger().restartReason().stream())
                .toList();
    }

    @Bean
    Stores stores(ShardPeers peers, KeyValueStore blockIds, OwnLog own) throws IOException {
        Log copy = new CatalogLog(catalog, REPLICATED, CatalogLog.Durability.UNSYNCED);

        PartFiles localFiles = filesOf(LOCAL, folder, clock);
        return new Stores(
                new Store(
                        REPLICATED,
                        new Ledger(shardLog, copy, new IdIndex(blockIds, 'R'), replicatedFiles.holdings(), clock),
                        replicatedFiles,
                        peers,
                        cluster,
                        folder.id()),
                new Store(LOCAL, own.open(localFiles, cluster, clock), localFiles, Peers.NONE, cluster, folder.id()));
    }

    @Bean(initMethod = "start")
    Replication replication(Stores stores, ShardPeers peers, Leadership leadership) {
        return new Replication(stores.replicated(), shardLog, peers, link, leadership::stand, scheduler);
    }

    @Bean(initMethod = "start")
    Merges replicatedMerges(Stores stores) {
        return new Merges(stores.replicated(), scheduler);
    }

    @Bean(initMethod = "start")
    Merges localMerges(Stores stores) {
        return new Merges(stores.local(), scheduler);
    }

    @Bean(initMethod = "wake")
    Job replicatedUpkeep(Stores stores) {
        return new Job(
                "Upkeep of the Replicated tables",
                scheduler,
                new Upkeep(stores.replicated(), shardLog::compact, catalog, node.snapshotEntries())::step);
    }

    @Bean(initMethod = "wake")
    Job localUpkeep(Stores stores, OwnLog own) {
        return new Job(
                "Upkeep of the other tables",
                scheduler,
                new Upkeep(stores.local(), own::compact, catalog, node.snapshotEntries())::step);
    }

    @Bean
    Job replicatedWindowUpkeep(Stores stores, GatewayRegistry gateways) {
        return new WindowUpkeep(stores.replicated(), gateways).start(scheduler);
    }

    @Bean
    Job localWindowUpkeep(Stores stores, GatewayRegistry gateways) {
        return new WindowUpkeep(stores.local(), gateways).start(scheduler);
    }

    @Bean(initMethod = "wake")
    Job scrubbing(Stores stores) {
        List<Scrubber> scrubbers =
                stores.both().stream().map(store -> new Scrubber(store, clock)).toList();
        return new Job(
                "Checking parts",
                scheduler,
                () -> Collections.min(scrubbers.stream().map(Scrubber::step).toList()));
    }

    private static PartFiles filesOf(String store, DataFolder folder, Clock clock) throws IOException {
        return new PartFiles(new PartFolder(folder.parts().resolve(store), folder.damaged()), clock);
    }
}
