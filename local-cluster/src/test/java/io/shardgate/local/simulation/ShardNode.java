package io.shardgate.local.simulation;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.cluster.GatewayRegistry;
import io.shardgate.cluster.Membership;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.Role;
import io.shardgate.data.BlockSource;
import io.shardgate.data.LongColumn;
import io.shardgate.dedup.IdIndex;
import io.shardgate.disk.DataFolder;
import io.shardgate.node.ingest.Ingest;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.KeeperLog;
import io.shardgate.node.log.Log;
import io.shardgate.node.merge.Merges;
import io.shardgate.node.part.PartFiles;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.read.LocalReads;
import io.shardgate.node.replication.PeerLink;
import io.shardgate.node.replication.Replication;
import io.shardgate.node.replication.ShardPeers;
import io.shardgate.node.reweighting.FormerOwners;
import io.shardgate.node.state.Ledger;
import io.shardgate.node.store.OwnLog;
import io.shardgate.node.store.Peers;
import io.shardgate.node.store.Store;
import io.shardgate.node.store.Stores;
import io.shardgate.node.store.Upkeep;
import io.shardgate.node.store.WindowUpkeep;
import io.shardgate.node.view.ViewQueries;
import io.shardgate.query.QueryEngine;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.SqlParser;
import io.shardgate.sql.TableName;
import io.shardgate.statement.Queries;
import io.shardgate.statement.Session;
import io.shardgate.work.Job;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** A shard node, put together as its configuration classes do. */
record ShardNode(Membership cluster, Stores stores, Ingest ingest, List<Merges> merges, Queries queries)
        implements Machine.Probed {
    /** So few that every run trims its logs. */
    private static final int SNAPSHOT_ENTRIES = 6;

    static ShardNode start(
            Machine.Boot boot, DataFolder.Owner self, Network network, BooleanSupplier leadership, QueryEngine engine)
            throws IOException {
        Membership cluster = boot.membership();
        KeeperLog shardLog = new KeeperLog(boot.keeper(), self.shard(), SNAPSHOT_ENTRIES / 2);
        PartFiles files = filesOf("replicated", boot);
        PeerLink link = network.linkFor(files);
        ShardPeers peers = new ShardPeers(cluster, self, link, leadership, boot.scheduler());
        Log copy = new CatalogLog(boot.catalog(), "replicated", CatalogLog.Durability.UNSYNCED);
        OwnLog own = new OwnLog(boot.catalog(), boot.blockIds());
        PartFiles ownFiles = filesOf("local", boot);
        Stores stores = new Stores(
                new Store(
                        "replicated",
                        new Ledger(shardLog, copy, new IdIndex(boot.blockIds(), 'R'), files.holdings(), boot.clock()),
                        files,
                        peers,
                        cluster,
                        boot.folder()),
                new Store(
                        "local",
                        own.open(ownFiles, cluster, boot.clock()),
                        ownFiles,
                        Peers.NONE,
                        cluster,
                        boot.folder()));

        new Replication(stores.replicated(), shardLog, peers, link, () -> {}, boot.scheduler()).start();
        List<Merges> merges = stores.both().stream()
                .map(store -> new Merges(store, boot.scheduler()))
                .toList();
        merges.forEach(Merges::start);
        for (Upkeep upkeep : List.of(
                new Upkeep(stores.replicated(), shardLog::compact, boot.catalog(), SNAPSHOT_ENTRIES),
                new Upkeep(stores.local(), own::compact, boot.catalog(), SNAPSHOT_ENTRIES))) {
            new Job("Upkeep", boot.scheduler(), upkeep::step).wake();
        }
        stores.both()
                .forEach(store -> new WindowUpkeep(store, new GatewayRegistry(boot.keeper())).start(boot.scheduler()));
        cluster.join(new Role.Node(new Replica(self.shard(), self.replica(), "", boot.folder())));
        return new ShardNode(
                cluster,
                stores,
                new Ingest(
                        stores,
                        cluster,
                        new ViewQueries(engine),
                        new FormerOwners(cluster, network, network, self.shard()),
                        new SimpleMeterRegistry(),
                        boot.scheduler()),
                merges,
                new Queries(engine, cluster::schema, new LocalReads(stores, self.shard()), List.of(), boot.clock()));
    }

    @Override
    public boolean needsRestart() {
        return stores.both().stream()
                .anyMatch(store -> store.ledger().restartReason().isPresent());
    }

    @Override
    public boolean dependsOnCatalog() {
        return stores.local().ledger().hasGapInCopy();
    }

    boolean optimize(TableName name) {
        Schema schema = cluster.schema();
        LocalTable table = schema.storageOf(name);
        try {
            merges.get(stores.both().indexOf(stores.of(table, schema))).optimize(table);
            return true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    List<Long> idsIn(String table) {
        try (BlockSource result = queries.select(SqlParser.select("SELECT id FROM " + table), Session.DEFAULT)) {
            LongColumn ids = (LongColumn) result.readAll().column(0);
            return IntStream.range(0, ids.size()).mapToObj(ids::get).sorted().toList();
        }
    }

    private static PartFiles filesOf(String store, Machine.Boot boot) throws IOException {
        return new PartFiles(
                new PartFolder(
                        boot.root().resolve("parts").resolve(store), boot.root().resolve("damaged")),
                boot.clock());
    }
}
