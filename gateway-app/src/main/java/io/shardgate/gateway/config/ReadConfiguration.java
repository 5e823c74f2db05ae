package io.shardgate.gateway.config;

import io.micrometer.core.instrument.MeterRegistry;
import io.shardgate.client.NodeClient;
import io.shardgate.cluster.ClusterView;
import io.shardgate.concurrent.Scheduler;
import io.shardgate.gateway.read.ClusterSystemTables;
import io.shardgate.gateway.read.ReplicaQueryClient;
import io.shardgate.gateway.read.ShardedTableSource;
import io.shardgate.interpreter.SystemTableProvider;
import io.shardgate.interpreter.TableSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The beans of the read path, which runs queries across the shards. */
@Configuration(proxyBeanMethods = false)
class ReadConfiguration {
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
}
