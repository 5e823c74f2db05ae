package io.shardgate.node;

import static java.util.stream.Collectors.toMap;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.app.LimitProperties;
import io.shardgate.cluster.ClusterView;
import io.shardgate.cluster.Membership;
import io.shardgate.disk.DataFolder;
import io.shardgate.error.ErrorCode;
import io.shardgate.insert.InsertSink;
import io.shardgate.node.command.NodeCommands;
import io.shardgate.node.ingest.Ingest;
import io.shardgate.node.ingest.NodeSink;
import io.shardgate.node.merge.Merges;
import io.shardgate.node.read.LocalReads;
import io.shardgate.node.read.NodeStatus;
import io.shardgate.node.replication.Replication;
import io.shardgate.node.reweighting.FormerOwners;
import io.shardgate.node.reweighting.ShardLink;
import io.shardgate.node.store.Stores;
import io.shardgate.node.view.ViewQueries;
import io.shardgate.peer.HttpTransport;
import io.shardgate.peer.PeerClient;
import io.shardgate.query.QueryEngine;
import io.shardgate.statement.Commands;
import io.shardgate.work.MemoryBudget;
import io.shardgate.work.Scheduler;
import java.time.Clock;
import java.util.List;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** What a node offers: inserts, reads and commands. */
@Configuration(proxyBeanMethods = false)
class ServiceConfiguration {
    @Bean
    FormerOwners formerOwners(ClusterView cluster, PeerClient client, NodeProperties node) {
        return new FormerOwners(cluster, ShardLink.overHttp(client), new HttpTransport(client), node.shard());
    }

    @Bean
    ViewQueries viewQueries(DataFolder folder, LimitProperties limits) {
        return new ViewQueries(new QueryEngine(
                folder.scratch().resolve("views"),
                List.of(),
                limits.queryMemory().toBytes()));
    }

    @Bean
    Ingest ingest(
            Stores stores,
            ClusterView cluster,
            ViewQueries views,
            FormerOwners formerOwners,
            MeterRegistry meters,
            Scheduler scheduler) {
        return new Ingest(stores, cluster, views, formerOwners, meters, scheduler);
    }

    @Bean
    InsertSink sink(Ingest ingest, MemoryBudget memory, DataFolder folder, NodeProperties node) {
        return new NodeSink(ingest, memory, folder.scratch(), node.shard());
    }

    @Bean
    LocalReads localReads(Stores stores, NodeProperties node) {
        return new LocalReads(stores, node.shard());
    }

    @Bean
    NodeStatus nodeStatus(Stores stores, ClusterView cluster) {
        return new NodeStatus(stores, cluster);
    }

    @Bean
    NodeCommands nodeCommands(
            Stores stores,
            Membership cluster,
            List<Merges> merges,
            LocalReads reads,
            Replication replication,
            PeerClient client,
            Clock clock) {
        return new NodeCommands(
                stores,
                cluster,
                merges.stream().collect(toMap(Merges::store, each -> each)),
                reads,
                replication,
                client,
                clock);
    }

    @Bean
    Commands queueCommands() {
        return (command, session) -> {
            throw ErrorCode.NOT_IMPLEMENTED.exception(
                    "This is a shard node, and the queues are at the gateways. Send the statement to each of them");
        };
    }
}
