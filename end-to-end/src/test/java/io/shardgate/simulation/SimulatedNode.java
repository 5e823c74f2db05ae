package io.shardgate.simulation;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.shardgate.block.Block;
import io.shardgate.block.BlockSource;
import io.shardgate.client.InternalRoutes;
import io.shardgate.cluster.Replica;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.cluster.membership.GatewayRegistry;
import io.shardgate.cluster.membership.MemberRole;
import io.shardgate.concurrent.BackgroundJob;
import io.shardgate.dedup.BlockIdIndex;
import io.shardgate.interpreter.Interpreter;
import io.shardgate.interpreter.QueryInterpreter;
import io.shardgate.interpreter.Session;
import io.shardgate.io.DataFolder;
import io.shardgate.node.command.NodeCommandExecutor;
import io.shardgate.node.ingest.IngestService;
import io.shardgate.node.ingest.ViewPopulator;
import io.shardgate.node.log.CatalogLog;
import io.shardgate.node.log.CommitLog;
import io.shardgate.node.log.ZooKeeperLog;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.mutation.MutationRunner;
import io.shardgate.node.mutation.MutationService;
import io.shardgate.node.mutation.MutationStatus;
import io.shardgate.node.part.PartFolder;
import io.shardgate.node.part.PartStorage;
import io.shardgate.node.partition.PartitionCommandExecutor;
import io.shardgate.node.read.LocalTableSource;
import io.shardgate.node.replication.ReplicationClient;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.replication.ShardPeers;
import io.shardgate.node.reweighting.FormerOwnerFilter;
import io.shardgate.node.state.Mutation;
import io.shardgate.node.state.ReplicatedStateMachine;
import io.shardgate.node.store.DedupWindowMaintenance;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.store.NonReplicatedLogRecovery;
import io.shardgate.node.store.PeerReplicas;
import io.shardgate.node.store.StoreMaintenance;
import io.shardgate.node.store.TableStore;
import io.shardgate.node.view.MaterializedViewExecutor;
import io.shardgate.protocol.MutationCall;
import io.shardgate.protocol.PartitionReport;
import io.shardgate.protocol.PartitionRequest;
import io.shardgate.protocol.ShardCommand;
import io.shardgate.query.QueryEngine;
import io.shardgate.schema.LocalTable;
import io.shardgate.schema.Schema;
import io.shardgate.sql.ast.TableName;
import io.shardgate.sql.parser.SqlParser;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;

/** A shard node, put together as its configuration classes do. */
record SimulatedNode(
        ClusterMembership cluster,
        NodeStores stores,
        IngestService ingest,
        List<MergeScheduler> merges,
        QueryInterpreter queries,
        Interpreter interpreter,
        Map<String, Route> routes)
        implements Machine.Probed {
    /** Snapshots are this frequent so that every run trims its logs. */
    private static final int SNAPSHOT_ENTRIES = 6;

    /** What a controller does with a command's bytes. */
    interface Route {
        byte[] serve(byte[] command) throws IOException;
    }

    static SimulatedNode start(
            Machine.Resources resources,
            DataFolder.Owner self,
            SimulatedNetwork network,
            BooleanSupplier leadership,
            QueryEngine engine)
            throws IOException {
        ClusterMembership cluster = resources.membership();
        ZooKeeperLog shardLog = new ZooKeeperLog(resources.keeper(), self.shard(), SNAPSHOT_ENTRIES / 2);
        PartStorage files = filesOf("replicated", resources);
        ReplicationClient replicationClient = network.linkFor(files);
        ShardPeers peers = new ShardPeers(cluster, self, replicationClient, leadership, resources.scheduler());
        CommitLog copy = new CatalogLog(resources.catalog(), "replicated", CatalogLog.Durability.UNSYNCED);
        NonReplicatedLogRecovery nonReplicatedLog =
                new NonReplicatedLogRecovery(resources.catalog(), resources.blockIds());
        PartStorage ownFiles = filesOf("local", resources);
        NodeStores stores = new NodeStores(
                new TableStore(
                        "replicated",
                        new ReplicatedStateMachine(
                                shardLog,
                                copy,
                                new BlockIdIndex(resources.blockIds(), 'R'),
                                files.localParts(),
                                resources.clock()),
                        files,
                        peers,
                        cluster,
                        resources.folder()),
                new TableStore(
                        "local",
                        nonReplicatedLog.open(ownFiles, cluster, resources.clock()),
                        ownFiles,
                        PeerReplicas.NONE,
                        cluster,
                        resources.folder()));

        ReplicationService replication = new ReplicationService(
                stores.replicated(), shardLog, peers, replicationClient, () -> {}, resources.scheduler());
        replication.start();
        List<MergeScheduler> merges = stores.both().stream()
                .map(store -> new MergeScheduler(store, 256 << 20, resources.scheduler()))
                .toList();
        merges.forEach(MergeScheduler::start);
        merges.forEach(each -> new MutationRunner(each, resources.scheduler()).start());
        for (StoreMaintenance upkeep : List.of(
                new StoreMaintenance(stores.replicated(), shardLog::compact, resources.catalog(), SNAPSHOT_ENTRIES),
                new StoreMaintenance(
                        stores.nonReplicated(), nonReplicatedLog::compact, resources.catalog(), SNAPSHOT_ENTRIES))) {
            new BackgroundJob("Upkeep", resources.scheduler(), upkeep::step).wake();
        }
        stores.both()
                .forEach(store -> new DedupWindowMaintenance(store, new GatewayRegistry(resources.keeper()))
                        .start(resources.scheduler()));
        IngestService ingest = new IngestService(
                stores,
                cluster,
                new MaterializedViewExecutor(engine),
                new FormerOwnerFilter(cluster, network, network, self.shard()),
                new SimpleMeterRegistry(),
                resources.scheduler());
        LocalTableSource reads = new LocalTableSource(stores, self.shard());
        List<ViewPopulator> populators = stores.both().stream()
                .map(store -> new ViewPopulator(store, ingest, reads, engine, resources.scheduler()))
                .toList();
        populators.forEach(ViewPopulator::start);
        QueryInterpreter queries = new QueryInterpreter(
                engine, cluster::schema, reads, List.of(new MutationStatus(stores)), resources.clock());
        PartitionCommandExecutor partitions = new PartitionCommandExecutor(stores);
        NodeCommandExecutor commands = new NodeCommandExecutor(
                stores,
                cluster,
                merges.stream().collect(Collectors.toMap(MergeScheduler::store, each -> each)),
                populators,
                partitions,
                reads,
                replication,
                network,
                resources.clock());
        MutationService mutations = new MutationService(stores);
        Map<String, Route> routes = new HashMap<>();
        routes.put(InternalRoutes.COMMANDS, command -> {
            commands.run(ShardCommand.decode(command));
            return new byte[0];
        });
        routes.put(InternalRoutes.MUTATIONS, command -> {
            mutations.run(MutationCall.decode(command));
            return new byte[0];
        });
        routes.put(
                InternalRoutes.PARTITIONS,
                command -> PartitionReport.FORMAT.write(partitions.handle(PartitionRequest.FORMAT.read(command))));
        Interpreter interpreter = resources.interpreter(cluster, queries, network);
        cluster.join(new MemberRole.Node(new Replica(self.shard(), self.replica(), "", resources.folder())));
        return new SimulatedNode(cluster, stores, ingest, merges, queries, interpreter, routes);
    }

    @Override
    public boolean needsRestart() {
        return stores.both().stream()
                .anyMatch(store -> store.stateMachine().restartReason().isPresent());
    }

    @Override
    public boolean dependsOnCatalog() {
        return stores.nonReplicated().stateMachine().hasGapInCopy();
    }

    boolean optimize(TableName name) {
        Schema schema = cluster.schema();
        LocalTable table = schema.storageOf(name);
        try {
            merges.get(stores.both().indexOf(stores.of(table, schema))).optimize(table, partition -> true);
            return true;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** The store that has the run's tables. */
    TableStore store() {
        Schema schema = cluster.schema();
        return stores.of(schema.storageOf(SimulatedTables.LOCAL), schema);
    }

    /** Whether the log, with all that has been committed, has no unfinished mutation. */
    boolean isIdle() {
        store().catchUp();
        return openMutations().isEmpty();
    }

    boolean hasFailingMutation() {
        return openMutations().stream()
                .anyMatch(mutation -> mutation.commands().toString().contains("intDiv"));
    }

    Block select(String query) {
        try (BlockSource result = queries.select(SqlParser.select(query), Session.DEFAULT)) {
            return result.readAll();
        }
    }

    List<Mutation> openMutations() {
        return stores.both().stream()
                .flatMap(store -> store
                        .stateMachine()
                        .read(state -> state.tableIds().stream()
                                .flatMap(table -> state.table(table).mutations().open().stream())
                                .toList())
                        .stream())
                .toList();
    }

    private static PartStorage filesOf(String store, Machine.Resources resources) throws IOException {
        return new PartStorage(
                new PartFolder(
                        resources.root().resolve("parts").resolve(store),
                        resources.root().resolve("damaged")),
                resources.clock());
    }
}
