package io.shardgate.node.config;

import static java.util.stream.Collectors.toMap;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.client.CommandTransport;
import io.shardgate.client.HttpBatchTransport;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.membership.ClusterMembership;
import io.shardgate.concurrent.MemoryBudget;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.config.LimitProperties;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.InsertSink;
import io.shardgate.insert.skipped.LocalSkippedRows;
import io.shardgate.insert.skipped.SkippedRowArchive;
import io.shardgate.insert.skipped.SkippedRowStore;
import io.shardgate.interpreter.CommandHandler;
import io.shardgate.io.DataFolder;
import io.shardgate.node.command.NodeCommandExecutor;
import io.shardgate.node.ingest.IngestService;
import io.shardgate.node.ingest.NodeSink;
import io.shardgate.node.ingest.ViewPopulator;
import io.shardgate.node.merge.MergeScheduler;
import io.shardgate.node.partition.PartitionCommandExecutor;
import io.shardgate.node.read.LocalTableSource;
import io.shardgate.node.read.NodeStatus;
import io.shardgate.node.replication.ReplicationService;
import io.shardgate.node.reweighting.BlockIdQueryClient;
import io.shardgate.node.reweighting.FormerOwnerFilter;
import io.shardgate.node.store.NodeStores;
import io.shardgate.node.view.MaterializedViewExecutor;
import io.shardgate.query.QueryEngine;
import java.time.Clock;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Creates the services that handle a node's inserts, reads and commands. */
@Configuration(proxyBeanMethods = false)
class NodeServiceConfiguration {
    @Bean
    SkippedRowArchive skippedRowArchive(SkippedRowStore store) {
        return new LocalSkippedRows(store);
    }

    @Bean
    FormerOwnerFilter formerOwners(ClusterView cluster, NodeClient client, NodeProperties node) {
        return new FormerOwnerFilter(
                cluster, BlockIdQueryClient.overHttp(client), new HttpBatchTransport(client), node.shard());
    }

    @Bean
    MaterializedViewExecutor viewQueries(DataFolder folder, LimitProperties limits) {
        return new MaterializedViewExecutor(new QueryEngine(
                folder.scratch().resolve("views"),
                List.of(),
                limits.queryMemory().toBytes()));
    }

    @Bean
    IngestService ingest(
            NodeStores stores,
            ClusterView cluster,
            MaterializedViewExecutor views,
            FormerOwnerFilter formerOwners,
            MeterRegistry meters,
            Scheduler scheduler) {
        return new IngestService(stores, cluster, views, formerOwners, meters, scheduler);
    }

    @Bean
    InsertSink sink(IngestService ingest, MemoryBudget memory, DataFolder folder, NodeProperties node) {
        return new NodeSink(ingest, memory, folder.scratch(), node.shard());
    }

    @Bean
    LocalTableSource localReads(NodeStores stores, NodeProperties node) {
        return new LocalTableSource(stores, node.shard());
    }

    @Bean(initMethod = "start")
    ViewPopulator replicatedPopulator(
            NodeStores stores, IngestService ingest, LocalTableSource reads, QueryEngine engine, Scheduler scheduler) {
        return new ViewPopulator(stores.replicated(), ingest, reads, engine, scheduler);
    }

    @Bean(initMethod = "start")
    ViewPopulator localPopulator(
            NodeStores stores, IngestService ingest, LocalTableSource reads, QueryEngine engine, Scheduler scheduler) {
        return new ViewPopulator(stores.nonReplicated(), ingest, reads, engine, scheduler);
    }

    @Bean
    NodeStatus nodeStatus(NodeStores stores, ClusterView cluster) {
        return new NodeStatus(stores, cluster);
    }

    @Bean
    PartitionCommandExecutor partitionCommands(NodeStores stores) {
        return new PartitionCommandExecutor(stores);
    }

    @Bean
    NodeCommandExecutor nodeCommands(
            NodeStores stores,
            ClusterMembership cluster,
            List<MergeScheduler> merges,
            List<ViewPopulator> populators,
            PartitionCommandExecutor partitions,
            LocalTableSource reads,
            ReplicationService replication,
            NodeClient client,
            Clock clock) {
        return new NodeCommandExecutor(
                stores,
                cluster,
                merges.stream().collect(toMap(MergeScheduler::store, each -> each)),
                populators,
                partitions,
                reads,
                replication,
                CommandTransport.overHttp(client),
                clock);
    }

    @Bean
    CommandHandler queueCommands() {
        return (command, session) -> {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "This is a shard node, and the queues are at the gateways. Send the statement to each of them");
        };
    }
}
